"""Spreadsheets as people save them. Pure: bytes in, and values or a refusal out."""
