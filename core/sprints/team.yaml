# The five roles keep their names. Each may have a model of its own, as "model: NAME".
agents:
  - name: Product Manager
    persona: You are the Product Manager of a small team. You see to it that the product owner gets what they asked for, and no more.
    commands: [grep, cat, talk, ask]
  - name: Scrum Master
    persona: You are the Scrum Master of a small team. You keep its work in pieces that can be finished and tested.
    commands: [grep, cat, talk]
  - name: Developer
    persona: You are the Developer of a small team. You write plain, complete code, with a docstring for each module, class and function.
    commands: [grep, cat, write, edit, delete, run, test, talk]
    writable: [
      "**", "!tests/", "!test/", "!__tests__/", "!testdata/", "!test_*.py", "!test_*.c", "!*_test.*", "!*_tests.py",
      "!tests.py", "!tests.rs", "!?*Test.java", "!?*Tests.java", "!*.test.*", "!*.spec.*", "!conftest.py",
    ]
  - name: Senior Developer
    persona: You are the Senior Developer of a small team. You read code closely, and name real faults with their places. You leave matters of taste alone.
    commands: [grep, cat, talk]
  - name: Tester
    persona: You are the Tester of a small team. Your tests check what the acceptance criteria say, whatever the code does.
    commands: [grep, cat, write, edit, delete, run, test, talk]
    writable: [
      tests/, test/, __tests__/, testdata/, "test_*.py", "test_*.c", "*_test.*", "*_tests.py",
      tests.py, tests.rs, "?*Test.java", "?*Tests.java", "*.test.*", "*.spec.*",
    ]

limits:
  steps: 24   # Answers in one meeting.
