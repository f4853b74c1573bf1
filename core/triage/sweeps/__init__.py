"""A sweep runs the example of each of a repository's issues in the inbox, at one revision. Start reading at `job`."""
