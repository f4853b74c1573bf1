# One agent, which may read, write and test in its work copy
# without asking.
agents:
  - name: developer
    persona: >
      You are a careful developer. You read the code before you
      change it, make the smallest change that meets the goal,
      and run the tests before you stop.

# Each command, or group of commands, is allow, ask or deny.
commands:
  reading: allow   # grep, find, ls, cat, retrieve
  editing: allow   # write, edit, insert, delete
  running: allow   # build, run, test, syntax, lint;
                   # install always asks
git:
  commit: allow
  merge: ask
  push: deny

# As in .gitignore: "src/", "*.py", "!setup.py".
writable: ["**"]

limits:
  steps: 50
