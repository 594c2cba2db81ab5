"""Tables and queries. The same SQL runs on SQLite and on PostgreSQL."""
