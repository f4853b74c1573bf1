"""The widgets of imported runs of agents."""
