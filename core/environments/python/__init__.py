"""This package holds the parts of the Python ecosystem, which `ecosystems/python.py` puts together."""
