"""This package serves a lesson: it explains each stage, measures the context, and keeps the students' guesses."""

__all__: list[str] = []
