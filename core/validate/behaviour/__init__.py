"""This package shows what each patch does. It runs the unpatched code and each patch on the same inputs.

The inputs are the statements of the issue's example (`example_inputs.py`), and the calls that the affected tests make
to changed functions (`call_inputs.py`). `differences.py` orders them for the table, `questions.py` chooses what to ask,
and `evidence.py` says what all that means for a patch's finding.
"""
