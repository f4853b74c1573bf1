"""This package holds the widgets of conversations and sprints."""
