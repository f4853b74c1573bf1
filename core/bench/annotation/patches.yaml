name: patches
about: patches
guidelines: |
  Judge the candidate by what the issue asks for. It need not resemble the gold patch, and passing the tests does not
  make it right.
dimensions:
  verdict:
    Correct: It fixes the issue, and breaks nothing
    Passes but wrong: The tests accept it, but it is incomplete, overfitted or harmful
    Wrong: It does not fix the issue
