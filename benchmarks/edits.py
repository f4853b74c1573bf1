"""This benchmark counts the recorded repair answers that apply, and compares the results with the peer's diffs.

The peer is the tool that recorded an answer: Agentless or Aider.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.data import BenchmarkData, Row
from core.errors import InputError
from core.home import Home
from core.llm.model import Answer
from core.localize.answers import read_paths
from core.localize.lines import read_locations
from core.repair.answers import read_edits
from core.repair.blocks import Block
from core.repair.candidates import Candidate, build_candidate
from core.repo.languages import language_of
from core.repo.outline import Span, merge_spans
from core.repo.snapshot import Snapshot

REFUSALS = {
    "ambiguous": "ambiguous",
    "syntax error": "syntax error",
    "changes nothing": "changes nothing",
    "leaves code out": "code left out",
    "is not in the repository|which file|is refused": "no such file",
    "is not in": "SEARCH not found",
    "empty SEARCH": "empty SEARCH in an existing file",
    "has no|no edit|the marker|cannot be read|but no SEARCH": "malformed block",
}
"""This maps a pattern in a candidate's reason to the kind of refusal. The first match counts."""


def recorded_locations(snapshot: Snapshot, rows: list[Row]) -> tuple[Span, ...]:
    """Returns the edit locations that these recorded answers name."""
    file_answers = [Answer(sample=0, text=row["response"]) for row in rows if row["stage"] == "files"]
    line_answers = [Answer(sample=0, text=row["response"]) for row in rows if row["stage"] == "lines"]
    paths = [path for answer in file_answers for path in read_paths(answer, snapshot.files)]
    return merge_spans(span for answer in line_answers for span in read_locations(snapshot, answer, paths))


def matches_one_place(snapshot: Snapshot, response: str) -> bool:
    """Tells whether each SEARCH is whole lines that occur exactly once. It does not use Patchbay's matcher."""
    texts: dict[str, str] = {}
    try:
        blocks = [edit for edit in read_edits(response.encode()) if isinstance(edit, Block)]
    except InputError:
        return False
    for block in blocks:
        path = next((path for path in block.possible_paths if path in snapshot.files), None)
        if path is None:
            return False
        text = texts.get(path) or "\n" + "\n".join(snapshot.source(path).lines) + "\n"
        search_lines, replace_lines = list(block.readings())[-1]
        # Each text has a newline on both sides, so that only whole lines match.
        search = "\n".join(["", *search_lines, ""])
        replace = "\n".join(["", *replace_lines, ""])
        if text.count(search) != 1:
            return False
        texts[path] = text.replace(search, replace)
    return bool(blocks)


def compare_with_peer(snapshot: Snapshot, candidate: Candidate, peer_diff: str) -> str:
    """Returns the outcome under which this candidate is counted, such as "applied, same as peer"."""
    if not candidate.patch:
        kind = next((name for pattern, name in REFUSALS.items() if re.search(pattern, candidate.reason)), "other")
        return f"refused ({kind}), peer has a diff" if peer_diff else f"refused ({kind})"
    if not peer_diff:
        return "applied, peer has no diff"
    peer = build_candidate(snapshot, Candidate(number=0, origin="person", given=peer_diff.encode()))
    if peer.tree == candidate.tree:
        return "applied, same as peer"
    if not peer.patch:
        return "applied, peer's diff is invalid"
    if differ_only_in_layout(candidate.patched(snapshot), peer.patched(snapshot)):
        return "applied, differs from peer in layout"
    return "applied, differs from peer"


def differ_only_in_layout(ours: Snapshot, theirs: Snapshot) -> bool:
    for path in ours.changed(theirs):
        language = language_of(path)
        our_code = language.normalise(ours.read(path) or b"", docstrings=True)
        their_code = language.normalise(theirs.read(path) or b"", docstrings=True)
        if our_code != their_code:
            return False
    return True


def count_answer(snapshot: Snapshot, locations: tuple[Span, ...], row: Row, counts: Counter[str]) -> Row:
    """Applies one repair answer and adds its outcome to `counts`. It returns the answer's line for `--details`."""
    unbuilt = Candidate(number=0, origin="recorded", given=row["response"].encode(), locations=locations)
    candidate = build_candidate(snapshot, unbuilt)
    outcome = compare_with_peer(snapshot, candidate, row.get("peer_diff", ""))
    counts["answers"] += 1
    counts[outcome] += 1
    if candidate.patch:
        counts["applied"] += 1
    if matches_one_place(snapshot, row["response"]):
        counts["match exactly one place"] += 1
        if not candidate.patch:
            counts[f"match exactly one place, but {outcome}"] += 1
    patch = (candidate.patch or b"").decode(errors="replace")
    return row | {"outcome": outcome, "reason": candidate.reason, "loose": candidate.loose, "patch": patch}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    BenchmarkData.add_arguments(parser)
    parser.add_argument("--details", type=Path, help="write one JSON line for each answer here")
    arguments = parser.parse_args()
    data = BenchmarkData(arguments.data, arguments.repositories)
    home = Home.default()
    recordings: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in data.rows("recorded_answers.jsonl"):
        recordings[row["instance_id"]][row["run"]].append(row)

    totals: dict[str, Counter[str]] = defaultdict(Counter)
    details = []
    for instance in data.instances():
        for run, rows in recordings[instance["instance_id"]].items():
            snapshot = data.snapshot(home, instance)
            locations = recorded_locations(snapshot, rows)
            peer, _, _ = run.partition("-")  # The run "agentless-4o" counts for "agentless".
            for row in rows:
                if row["stage"] == "repair":
                    details.append(count_answer(snapshot, locations, row, totals[peer]))

    for peer, counts in totals.items():
        print(peer)
        for name, number in sorted(counts.items()):
            print(f"{number:5}  {name}")
    if arguments.details:
        arguments.details.write_text("".join(json.dumps(row) + "\n" for row in details))


if __name__ == "__main__":
    main()
