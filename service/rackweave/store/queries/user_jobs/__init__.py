"""Queries on users' jobs, their attempts and their files."""
