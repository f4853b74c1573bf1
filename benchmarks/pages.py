"""How long a click takes on each page of a large run, in a real browser, beside an empty Streamlit page."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.data import Data
from benchmarks.serving import CHROMIUM, PATCHBAY, serving
from benchmarks.verdicts import candidates_for
from core import Home
from core.examples import example
from core.llm import ModelSettings
from core.llm.offline import RecordedAnswer
from core.runs import Settings, Setup, Stage, open_run, run_unattended
from core.runs.listing import list_runs
from core.runs.run import Run
from core.sharing import export_bundle, import_bundle
from core.validate import CheckSettings

CANDIDATES, RUNS, WARM_UP = 42, 1000, 2
EMPTY = "import streamlit as st\n\nst.button('Click')\n"
# From the click to the frame after the last thing that it brings: a message of the server's, or a change to the page.
TIMER = """
    let clicked = 0, drawn = 0, answered = false;
    const note = () => requestAnimationFrame(() => setTimeout(() => { drawn = performance.now(); }));
    const watch = (root) => new MutationObserver(note).observe(root, { childList: true, subtree: true });
    const attach = Element.prototype.attachShadow;
    Element.prototype.attachShadow = function (options) {
        const root = attach.call(this, options);
        return watch(root), root;
    };
    window.WebSocket = class extends WebSocket {
        constructor(...given) {
            super(...given);
            this.addEventListener("message", () => { answered = true; note(); });
        }
    };
    watch(document);
    addEventListener("pointerup", () => { clicked = performance.now(); answered = false; }, true);
    window.timed = () => answered && drawn > clicked && performance.now() - drawn > 400
        && document.querySelector("[data-test-script-state=notRunning]") && drawn - clicked;
"""
# On each page, what is clicked: the first two matches in turn.
TARGETS = {
    "issue": 'label:has-text("Edit the issue")',
    "tree": "button.leaf:enabled",
    "skeletons": ".row button.main:enabled",
    "locations": ".row button.main:enabled",
    "patches": ".row button.main:enabled",
    "votes": ".row button.main:enabled",
    "environment": '[role=radio]:is(:has-text("An interpreter"), :has-text("No tests"))',
    "reproduction": 'button:has-text("Write one")',
    "tests": "thead button:enabled",
    "decision": '[role=radio]:is(:has-text("Unified"), :has-text("Side by side"))',
    "graph": "button.node:not(.package)",
    "history": 'button:has-text("More")',
    "": 'button:has-text("Import issues")',
}


def large_run(home: Home, data: Data, name: str, python: str) -> Run:
    """With only the nearest tests as its suite, which the pages cannot tell. It is kept for the next time."""
    instance = next(each for each in data.instances() if each["instance_id"] == name)
    origin = data.origin(home, instance)
    if done := [
        each for each in list_runs(home) if each.project == origin.repository.name and each.stage == Stage.DECISION
    ]:
        return open_run(home, done[0].id)
    rows = [row for row in data.rows("recorded_answers.jsonl") if row["instance_id"] == name]
    patches, _ = candidates_for(origin.snapshot(home), rows, CANDIDATES)
    located = {(row["stage"], row["sample_index"]): RecordedAnswer(**row) for row in rows if row["stage"] != "repair"}
    setup = Setup(
        repository=origin.repository,
        issue=instance["problem_statement"],
        recording=tuple(located.values()),
        candidates=tuple(each.patch or b"" for each in patches.candidates),
    )
    checks = CheckSettings(python=python, nearest_only=True)
    return run_unattended(
        home, setup, Settings(model=ModelSettings(kind="recorded"), checks=checks, auto=tuple(Stage.DECISION.earlier))
    )


def fill(home: Home) -> None:
    if (lacking := RUNS - len(list_runs(home))) > 0:
        setup, settings = example("tabsplit")
        bundle = export_bundle(home, run_unattended(home, setup, settings.but(auto=Stage.DECISION.earlier)).id)
        for _ in range(lacking - 1):
            import_bundle(home, bundle)


def clicks(page: Page, url: str, targets: Locator, wanted: int) -> list[float]:
    page.goto(url)
    times = []
    for number in range(WARM_UP + wanted):
        targets.first.wait_for()
        page.wait_for_function("timed()", polling=100)
        targets.nth((number + 1) % min(2, targets.count())).click()
        times.append(float(page.wait_for_function("timed()", polling=100).json_value()))
        if page.get_by_role("dialog").count():
            page.keyboard.press("Escape")
            page.wait_for_timeout(500)
    return times[WARM_UP:]


def start_of(*command: str) -> float:
    times = []
    for _ in range(10):
        started = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - started)
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Data.add_arguments(parser)
    parser.add_argument("instance")
    parser.add_argument("--python", default="", help="instead of building an environment")
    parser.add_argument("--clicks", type=int, default=20, help="on each page")
    parser.add_argument("--page", action="append", choices=TARGETS)
    arguments, home = parser.parse_args(), Home.default()
    run = large_run(home, Data(arguments.data, arguments.repositories), arguments.instance, arguments.python)
    fill(home)
    print(f"{len(run.patches.candidates)} candidates in {len(run.votes.groups)} groups; {len(list_runs(home)):,} runs")
    print(f"patchbay --help: {start_of(PATCHBAY, '--help'):.2f} s; Python: {start_of(sys.executable, '-c', ''):.2f} s")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        page = playwright.chromium.launch(**CHROMIUM).new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(TIMER)
        Path(folder, "empty.py").write_text(EMPTY, encoding="utf-8")
        flags = ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]
        flags += ["--runner.postScriptGC=false", "--server.fileWatcherType=none", "--server.port"]
        with serving(home.path, [sys.executable, "-m", "streamlit", "run", f"{folder}/empty.py", *flags]) as (port, _):
            empty = median(
                clicks(page, f"http://127.0.0.1:{port}", page.get_by_role("button", name="Click"), arguments.clicks)
            )
        print(f"The empty page: {empty:.0f} ms", flush=True)
        with serving(home.path) as (port, _):
            for name in arguments.page or TARGETS:
                times = clicks(
                    page,
                    f"http://127.0.0.1:{port}/{name}?run={run.id}",
                    page.locator(f"{TARGETS[name]}:visible"),
                    arguments.clicks,
                )
                usual, worst = median(times), quantiles(times, n=20, method="inclusive")[-1]
                print(f"{name or 'home':13}{usual:5.0f} ms, {usual / empty:.1f} times; p95 {worst:.0f} ms", flush=True)


if __name__ == "__main__":
    main()
