"""This package decides whom a shared server admits, and what it allows."""
