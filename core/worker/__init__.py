"""What works on jobs of every kind: the worker process, and the commands `runs`, `resume` and `cancel`."""
