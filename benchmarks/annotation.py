"""This benchmark measures how long the server takes to save a label and show the next item, while a team annotates."""

import argparse
import asyncio
import json
import random
import re
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, quantiles

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from benchmarks.serving import serving
from core.bench.annotation.labels import Label, save_label, stored_entries
from core.bench.annotation.queue import Queue
from core.bench.annotation.schemes import built_in_scheme
from core.bench.datasets import import_instances
from core.bench.instances import Instance, read_instances
from core.home import Home
from core.store.database import transaction

INSTANCES = 2300
ANNOTATORS = 20
PER_ITEM = 3
ITEMS_DONE_BEFORE = 2000
BASELINE_LOADS = 40
SCHEME = built_in_scheme("issues")
# The form's HTML arrives inside JSON, so its quotes are escaped: data-item=\"copy-7\"
_ITEM_IN_FORM = re.compile(r'data-item=\\"([^\\]+)')


@dataclass
class Measurements:
    """Measurements holds the times that were measured, and the labels that were sent."""

    baseline_seconds: list[float] = field(default_factory=list)
    """These are the times to load the page while it only asks for a name, and nobody else is working."""
    label_seconds: list[float] = field(default_factory=list)
    sent_values: dict[tuple[str, str], dict[str, str]] = field(default_factory=dict)
    """This holds the values of each label, by its item and annotator."""


class AnnotateTab:
    """An AnnotateTab speaks to the server as a browser tab with the Annotate page does."""

    def __init__(self, connection: ClientConnection, query: str) -> None:
        self.item = ""
        self._connection = connection
        self._query = query
        self._form_id = ""
        self._page_hash = ""

    async def send(self, action: str = "", values: dict[str, str] | None = None) -> float:
        """Loads the page, or sends its form with an action. It returns the seconds until the whole page has arrived."""
        started = time.perf_counter()
        await self._connection.send(self._request(action, values).SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self._connection.recv(decode=False))
            if reply.WhichOneof("type") == "script_finished":
                return time.perf_counter() - started
            self._read(reply)

    def _request(self, action: str, values: dict[str, str] | None) -> BackMsg:
        message = BackMsg()
        message.rerun_script.page_name = "annotate"
        message.rerun_script.query_string = self._query
        message.rerun_script.page_script_hash = self._page_hash
        if action:
            fields = {"values": values, "note": "", "unsure": False}
            trigger = json.dumps([{"event": "act", "value": ["send", action, self.item, fields]}])
            message.rerun_script.widget_states.widgets.add(
                id=f"$$STREAMLIT_INTERNAL_KEY_{self._form_id}__events", json_trigger_value=trigger
            )
        return message

    def _read(self, reply: ForwardMsg) -> None:
        """Notes what the next request needs: the page's hash, the form's id, and the item that is shown."""
        if failure := reply.delta.new_element.exception.message:
            raise SystemExit(f"The page failed: {failure}")
        self._page_hash = reply.navigation.page_script_hash or self._page_hash
        component = reply.delta.new_element.bidi_component
        if match := _ITEM_IN_FORM.search(component.json):
            self._form_id = component.id
            self.item = match[1]


def random_values(generator: random.Random) -> dict[str, str]:
    return {dimension.name: generator.choice(list(dimension.options)) for dimension in SCHEME.dimensions}


def prepare_queue(home: Home, lite_file: Path) -> None:
    """Imports the real instances many times over under new ids, and labels most of them."""
    originals = read_instances([(lite_file.name, lite_file.read_bytes())])
    copies = []
    for number in range(INSTANCES):
        original = originals[number % len(originals)]
        copies.append(Instance(original.problem.but(id=f"copy-{number}"), original.solution))
    queue = Queue(import_instances(home, "copies", copies), SCHEME)
    queue.set_per_item(PER_ITEM)
    generator = random.Random(0)
    with transaction(home):
        for item in queue.items[:ITEMS_DONE_BEFORE]:
            for number in generator.sample(range(ANNOTATORS), PER_ITEM):
                save_label(home, SCHEME, item, f"rater{number}", Label(values=random_values(generator)), "done")


async def measure(port: int, labels_each: int, mean_pause: float) -> Measurements:
    """Times the empty page alone, and then lets all the annotators label at once."""
    address = f"ws://127.0.0.1:{port}/_stcore/stream"
    protocols = [Subprotocol("streamlit")]
    measurements = Measurements()

    async def annotate(name: str) -> None:
        generator = random.Random(name)
        async with connect(address, subprotocols=protocols, max_size=None, proxy=None) as connection:
            tab = AnnotateTab(connection, f"data=copies&scheme=issues&annotator={name}")
            await tab.send()
            for _ in range(labels_each):
                values = random_values(generator)
                measurements.sent_values[tab.item, name] = values
                await asyncio.sleep(generator.expovariate(1 / mean_pause))
                await tab.send("draft", values)
                await asyncio.sleep(generator.expovariate(1 / mean_pause))
                measurements.label_seconds.append(await tab.send("done", values))

    nameless_query = "data=copies&scheme=issues"
    async with connect(address, subprotocols=protocols, proxy=None) as connection:
        await AnnotateTab(connection, nameless_query).send()  # The first load imports the modules, and is not timed.
        for _ in range(BASELINE_LOADS):
            measurements.baseline_seconds.append(await AnnotateTab(connection, nameless_query).send())
    await asyncio.gather(*(annotate(f"rater{number}") for number in range(ANNOTATORS)))
    return measurements


def print_times(measurements: Measurements) -> None:
    baseline_ms = 1000 * median(measurements.baseline_seconds)
    print(f"The page without an item, alone: {baseline_ms:.0f} ms at the median")
    figures = {
        "median": median(measurements.label_seconds),
        "95th percentile": quantiles(measurements.label_seconds, n=20)[-1],
    }
    for name, seconds in figures.items():
        label_ms = 1000 * seconds
        print(f"Saving and showing the next, {name}: {label_ms:.0f} ms, {label_ms / baseline_ms:.1f} times that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with lite.jsonl")
    parser.add_argument("--labels", type=int, default=25, help="by each annotator")
    parser.add_argument("--pause", type=float, default=2.5, help="the mean seconds before each draft and each label")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        prepare_queue(home, arguments.data / "lite.jsonl")
        with serving(home.path) as (port, _):
            measurements = asyncio.run(measure(port, arguments.labels, arguments.pause))
        stored_values = {(entry.item, entry.annotator): entry.label.values for entry in stored_entries(home, SCHEME)}
    print_times(measurements)
    intact = sum(stored_values.get(key) == values for key, values in measurements.sent_values.items())
    print(f"{intact} of {len(measurements.label_seconds)} labels are stored as they were given")


if __name__ == "__main__":
    main()
