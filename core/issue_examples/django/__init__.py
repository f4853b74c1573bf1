"""This package puts a small Django project around the code of a bug report. Start reading at `reading.py`."""
