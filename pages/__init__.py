"""One thin script for each page: layout, and calls into `core`."""
