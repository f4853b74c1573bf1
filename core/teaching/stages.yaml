issue: >-
  All that the model will know of the bug is this text and the code. Names, messages and tracebacks in it are what
  the next stages go by.
files: >-
  A repository is too large for a prompt, so the model sees only the names of its files. A search that needs no model
  ranks them too. A file that is missed here can never be patched.
elements: >-
  The chosen files are cut down to skeletons: signatures and comments, without bodies. From these the model names the
  classes and functions to read in full.
lines: >-
  Now the model reads real code. It is asked several times, and lines that many answers name are the likelier ones.
  A window around them is all that it will see when it writes a patch.
patches: >-
  The model writes many small edits, by chance a different one each time. An edit whose text is not in the file, or
  that breaks the syntax, is invalid at once. Nothing has run yet.
votes: >-
  Patches that differ only in comments and layout form one group, and each sample is a vote. Votes measure how likely
  the model finds a patch, which is not whether it is right.
environment: >-
  Code from a repository or a model runs only in a sandbox. This plan says how the project is installed there, and which
  command runs its tests.
reproduction: >-
  The project's tests did not notice the bug, so they cannot tell whether a patch mends it. That takes a new test,
  which fails now. It can be wrong too, or too weak.
tests: >-
  A patch must pass the reproduction test, and break no test that passed before. Tests can show that a patch is wrong.
  They cannot show that it is right.
decision: >-
  Patches are ranked by their verdict, and then by votes. Read the one that you take: the issue says what was wanted,
  and the tests check only a part of that.
