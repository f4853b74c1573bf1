"""The widgets of repair runs."""
