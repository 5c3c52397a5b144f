"""The store: graphs, descriptors and results in SQLite or Postgres, through one schema."""
