"""How many recorded repair answers apply, and how the results differ from the recording tool's own diffs."""

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from benchmarks.data import Data
from core.errors import InputError
from core.home import Home
from core.llm.model import Answer
from core.localize.answers import read_paths
from core.localize.lines import read_locations
from core.repair.blocks import read_blocks
from core.repair.candidates import Candidate, build_candidate
from core.repo.languages import language_of
from core.repo.outline import Span, merge_spans
from core.repo.snapshot import Snapshot

REFUSALS = {
    "ambiguous": "ambiguous",
    "syntax error": "syntax error",
    "changes nothing": "changes nothing",
    "is not in the repository|which file|is refused": "no such file",
    "is not in": "SEARCH not found",
    "empty SEARCH": "empty SEARCH in an existing file",
    "has no|no edit": "malformed block",
}


def recorded_locations(snapshot: Snapshot, rows: list[dict[str, Any]]) -> tuple[Span, ...]:
    answers = {
        stage: [Answer(sample=0, text=r["response"]) for r in rows if r["stage"] == stage]
        for stage in ("files", "lines")
    }
    paths = [path for answer in answers["files"] for path in read_paths(answer, snapshot.files)]
    return merge_spans(span for answer in answers["lines"] for span in read_locations(snapshot, answer, paths))


def matches_one_place(snapshot: Snapshot, response: str) -> bool:
    """The plainest reading, apart from Patchbay's matcher: each SEARCH is whole lines that occur exactly once."""
    texts: dict[str, str] = {}
    try:
        blocks = read_blocks(response)
    except InputError:
        return False
    for block in blocks:
        path = next((path for path in block.possible_paths if path in snapshot.files), None)
        if path is None:
            return False
        text = texts.get(path) or "\n" + "\n".join(snapshot.source(path).lines) + "\n"
        search, replace = ("\n" + "".join(f"{line}\n" for line in part) for part in list(block.readings())[-1])
        if text.count(search) != 1:
            return False
        texts[path] = text.replace(search, replace)
    return bool(blocks)


def against_peer(snapshot: Snapshot, candidate: Candidate, peer_diff: str) -> str:
    if not candidate.patch:
        kind = next((name for pattern, name in REFUSALS.items() if re.search(pattern, candidate.reason)), "other")
        return f"refused ({kind})" + (", peer has a diff" if peer_diff else "")
    if not peer_diff:
        return "applied, peer has no diff"
    peer = build_candidate(snapshot, Candidate(number=0, origin="person", given=peer_diff.encode()))
    if peer.tree == candidate.tree:
        return "applied, same as peer"
    if not peer.patch:
        return "applied, peer's diff is invalid"
    ours, theirs = candidate.patched(snapshot), peer.patched(snapshot)
    same = all(
        len({language_of(path).normalise(side.read(path) or b"", docstrings=True) for side in (ours, theirs)}) == 1
        for path in ours.changed(theirs)
    )
    return "applied, differs from peer in layout" if same else "applied, differs from peer"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Data.add_arguments(parser)
    parser.add_argument("--details", type=Path, help="write one JSON line for each answer here")
    arguments = parser.parse_args()
    data, home = Data(arguments.data, arguments.repositories), Home.default()
    recordings: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for row in data.rows("recorded_answers.jsonl"):
        recordings[row["instance_id"]][row["run"]].append(row)

    totals: dict[str, Counter[str]] = defaultdict(Counter)
    details = []
    for instance in data.instances():
        for run, rows in recordings[instance["instance_id"]].items():
            snapshot = data.snapshot(home, instance)
            locations = recorded_locations(snapshot, rows)
            for row in (row for row in rows if row["stage"] == "repair"):
                given = row["response"].encode()
                candidate = build_candidate(
                    snapshot, Candidate(number=0, origin="recorded", given=given, locations=locations)
                )
                outcome = against_peer(snapshot, candidate, row.get("peer_diff", ""))
                plain = matches_one_place(snapshot, row["response"])
                totals[run.partition("-")[0]].update(
                    {
                        "answers": 1,
                        "applied": bool(candidate.patch),
                        outcome: 1,
                        "match exactly one place": plain,
                        f"match exactly one place, but {outcome}": plain and not candidate.patch,
                    }
                )
                patch = (candidate.patch or b"").decode(errors="replace")
                details.append(
                    row | {"outcome": outcome, "reason": candidate.reason, "loose": candidate.loose, "patch": patch}
                )

    for layout, counts in totals.items():
        print(layout, *(f"{number:5}  {name}" for name, number in sorted(counts.items()) if number), sep="\n")
    if arguments.details:
        arguments.details.write_text("".join(json.dumps(row) + "\n" for row in details))


if __name__ == "__main__":
    main()
