"""Studies on single functions: writing the code, and writing its tests. Start with `study`."""
