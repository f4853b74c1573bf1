name: issues
about: instances
guidelines: |
  Judge the issue's text against the gold patch and the test patch. These are the dimensions of the Agentless study.

  Ask whether somebody who has only the issue and the repository could pass the tests. If they need a name or a
  message that the issue does not give, or must guess between readings, there is not enough information.

  For a location, take the strongest hint: the issue says where, a traceback passes through it, or a search for the
  issue's words would find it.
dimensions:
  description quality:
    Contains reproducible example: Code or commands that show the fault as they stand
    Contains partial reproducible example: An example that needs completing before it runs
    Info in NL: Enough to go on, in prose alone
    Not enough info: The tests ask for something that the issue does not tell
  solution in description:
    No solution: It says only what is wrong
    Some steps in NL: It describes a part of the fix
    Complete steps in NL: It describes the whole fix in prose
    Exact patch: It holds the gold patch's code
    Misleading: It proposes a fix that the tests would reject
  line location: &location
    Natural language: The text names or quotes the place
    Stacktrace: A traceback passes through it
    Keywords: Its words would find the place in a search
    None: Nothing points to it
  function location: *location
  file location: *location
