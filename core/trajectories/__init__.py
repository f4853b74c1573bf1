"""This package reads agents' runs, labels their steps, and scores their process by the method of AgentLens.

Start reading at `assessment`.
"""

__all__: list[str] = []
