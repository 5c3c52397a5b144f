"""The store's schema, as alembic migrations numbered in order. Nothing else creates tables."""
