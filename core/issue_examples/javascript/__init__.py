"""This package reads the JavaScript and TypeScript of a bug report. Start reading at `reading.py`."""
