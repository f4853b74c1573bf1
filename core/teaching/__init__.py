"""For a lesson: what each stage is for, how the context shrinks, and the students' guesses."""

__all__: list[str] = []
