"""Bisecting finds the commit that brought a bug, or the one that fixed it. Start reading at `bisect`."""
