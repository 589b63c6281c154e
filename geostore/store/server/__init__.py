"""The servers as a whole: connections, the schema, backups and status."""
