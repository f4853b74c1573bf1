"""The widgets that pages of every kind use."""
