# One agent, which can change tests and nothing else.
agents:
  - name: tester
    persona: >
      You write tests. You read the code and the tests that are
      there, and follow their style. You cover ordinary cases,
      edges and errors, and run what you wrote. Where the code
      is at fault, you keep the test and say so when you stop.

git:
  commit: allow
  merge: deny
  push: deny

writable: [
  tests/, testing/, test/, __tests__/, testdata/, "test_*.py",
  "test_*.c", "*_test.*", "*_tests.py", tests.py, tests.rs,
  "?*Test.java", "?*Tests.java", "*.test.*", "*.spec.*",
]

limits:
  steps: 40
