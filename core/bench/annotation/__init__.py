"""Annotation: schemes, a queue for each data set, labels with their history, agreement and subsets."""
