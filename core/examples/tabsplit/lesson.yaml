votes: One patch has the most votes. Compare it with the others, and with the last paragraph of the issue.
tests: >-
  The most popular patch passes the reproduction test, and still breaks a test that the project had: it gives all the
  spare cents to one person.
decision: A patch with fewer votes wins. By votes alone, the wrong one would have been merged.
