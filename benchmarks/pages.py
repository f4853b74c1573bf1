"""How long a click takes on each page of a large run, in a real browser, beside an empty Streamlit page."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.busy_home import add_data, add_runs, examples_of_agents, large_run
from benchmarks.data import Data
from benchmarks.serving import CHROMIUM, PATCHBAY, serving
from core import Home
from core.runs import actions
from core.runs.listing import list_runs

WARM_UP = 2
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


def radios(*names: str) -> str:
    return ", ".join(f'[role=radio]:has-text("{name}")' for name in names)


# A page, and what is clicked on it: the first two matches in turn.
LOOKING = {
    "home": 'button:has-text("Import issues")',
    "new": radios("Copy and paste", "Endpoint"),
    "settings": radios("Copy and paste", "Endpoint"),
    "issue": 'label:has-text("Edit the issue")',
    "tree": "button.leaf:enabled",
    "skeletons": ".row button.main:enabled",
    "locations": ".row button.main:enabled",
    "patches": ".row button.main:enabled",
    "votes": ".row button.main:enabled",
    "environment": radios("An interpreter", "No tests"),
    "reproduction": 'button:has-text("Write one")',
    "tests": "thead button:enabled",
    "decision": radios("Unified", "Side by side"),
    "graph": "button.node:not(.package)",
    "history": 'button:has-text("More")',
    "batches": 'button:has-text("New batch")',
    "report": "button.measure",
    "annotate": "[data-send=skip]",
    "settle": "[data-send=skip]",
    "labels": radios("Team", "Distribution"),
    "conversation": radios("Diff", "Timeline"),
    "sprints": radios("Board", "Graph"),
    "trajectories": ".row button.main:enabled",
}
# These clicks store a revision. The last stage comes first, since each makes the later ones stale.
DECIDING = {
    "decision": ".row:has(.bad) button.main:enabled",
    "tests": "button.tick",
    "votes": '.row button:text-matches("Drop|Restore")',
    "patches": 'button:has-text("Reject"), button:has-text("Restore")',
    "skeletons": ".code button.tick",
    "tree": 'button[title="Move down"]:enabled',
}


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


def empty_page(page: Page, home: Home, wanted: int) -> float:
    flags = ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]
    flags += ["--runner.postScriptGC=false", "--server.fileWatcherType=none", "--server.port"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "empty.py").write_text(EMPTY, encoding="utf-8")
        with serving(home.path, [sys.executable, "-m", "streamlit", "run", f"{folder}/empty.py", *flags]) as (port, _):
            return median(clicks(page, f"http://127.0.0.1:{port}", page.get_by_role("button", name="Click"), wanted))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Data.add_arguments(parser)
    parser.add_argument("agents_runs", help="a folder of them, for the Trajectories page")
    parser.add_argument("instance")
    parser.add_argument("--python", default="", help="instead of building an environment")
    parser.add_argument("--clicks", type=int, default=20, help="of each kind")
    parser.add_argument("--page", action="append", choices=LOOKING)
    arguments, home = parser.parse_args(), Home.default()
    data = Data(arguments.data, arguments.repositories)
    run = large_run(home, data, arguments.instance, arguments.python)
    add_runs(home)
    add_data(home, data, arguments.agents_runs)
    conversation, project = examples_of_agents(home)
    about = {"conversation": f"conversation={conversation}", "sprints": f"project={project}"}
    about |= dict.fromkeys(("annotate", "settle"), f"annotator=rater{time.time():.0f}")
    print(f"{len(run.patches.candidates)} candidates in {len(run.votes.groups)} groups; {len(list_runs(home)):,} runs")
    print(f"patchbay --help: {start_of(PATCHBAY, '--help'):.2f} s; Python: {start_of(sys.executable, '-c', ''):.2f} s")
    with sync_playwright() as playwright, serving(home.path) as (port, _):
        page = playwright.chromium.launch(**CHROMIUM).new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(TIMER)
        print(f"The empty page: {(empty := empty_page(page, home, arguments.clicks)):.0f} ms", flush=True)
        try:
            for kind, targets in {"Looking": LOOKING, "Deciding": DECIDING}.items():
                for name in (name for name in targets if name in (arguments.page or targets)):
                    url = f"http://127.0.0.1:{port}/{name.removeprefix('home')}?{about.get(name, f'run={run.id}')}"
                    times = clicks(page, url, page.locator(f":is({targets[name]}):visible"), arguments.clicks)
                    usual, worst = median(times), quantiles(times, n=20, method="inclusive")[-1]
                    print(f"{kind:9}{name:13}{usual:5.0f} ms, {usual / empty:.1f} times; p95 {worst:.0f}", flush=True)
        finally:
            actions.return_to(run.reloaded(), run.path[-1].id)


if __name__ == "__main__":
    main()
