"""This package reads the shell commands of a bug report, with their input files. Start reading at `reading.py`."""
