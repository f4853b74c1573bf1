patches: All three pull requests add the same test, and each claims to fix the issue. Which would you merge?
tests: >-
  The new test fails on the unpatched code. Pull request 11 still fails it, so it fixes nothing. Pull request 12 passes
  it, but an old test passes only because the pull request rewrote it.
decision: >-
  Pull request 12 would change the address of every post with a hyphen in its title, which the issue asks not to do.
  Only pull request 13 fixes the bug and leaves the old tests as they were.
