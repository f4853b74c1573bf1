"""Issues as people bring them: one report, or an export of many."""
