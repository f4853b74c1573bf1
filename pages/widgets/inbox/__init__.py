"""These widgets make up the inbox on Home: its list, one issue's panel, importing, and the sweep."""
