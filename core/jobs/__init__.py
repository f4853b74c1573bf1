"""Jobs are how all long work is started, held, cancelled, failed and resumed. Start reading at `job`.

A feature defines a `Payload` and a `JobKind`, and lists the kind in `core/worker/kinds.py`.
"""
