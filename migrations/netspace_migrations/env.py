"""Run the migrations on the connection, and within the transaction, that netspace hands over."""

from alembic import context

context.configure(**context.config.attributes, transactional_ddl=True)
context.run_migrations()
