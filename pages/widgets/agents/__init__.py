"""The widgets of conversations and sprints."""
