# The studies' default. One function needs no search and no git, and a short list of commands spares a small model.
agents:
  - name: developer
    persona: You are a careful Python developer.
    commands: [cat, write, run, test, syntax, stop]
limits:
  steps: 10
