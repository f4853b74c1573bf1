"""Annotation lets a team label a data set's instances or patches, measure its agreement, and cut subsets by label."""
