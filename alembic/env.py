"""Runs the migrations on the connection that `geostore.store.server.schema.migrate` hands over."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table_schema="geostore")
with context.begin_transaction():
    context.run_migrations()
