"""The benchmark workbench: data sets, batches of runs, grades, reports and annotation. Start with `coordinator`."""

__all__: list[str] = []
