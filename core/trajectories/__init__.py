"""AgentLens: reading agents' runs, labelling their steps, and scoring their process. Start with `assessment`."""

__all__: list[str] = []
