"""The widgets of repair runs and the inbox."""
