"""Runs polynomial arithmetic: memory, tables and launch plans. Nothing here knows of encryption."""
