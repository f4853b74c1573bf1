"""How long the server takes to save a label and show the next item, while a team annotates."""

import argparse
import asyncio
import json
import random
import re
import tempfile
import time
from pathlib import Path
from statistics import quantiles

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from benchmarks.serving import serving
from core.bench.annotation.labels import Label, entries, save
from core.bench.annotation.queue import Queue
from core.bench.annotation.schemes import built_in
from core.bench.datasets import import_instances
from core.bench.instances import Instance, read_instances
from core.home import Home
from core.store.database import transaction

INSTANCES, ANNOTATORS, PER_ITEM, DONE_BEFORE = 2300, 20, 3, 2000
SCHEME = built_in("issues")


class Tab:
    """Speaks to the server as the Annotate page's browser tab does."""

    def __init__(self, connection: ClientConnection, query: str) -> None:
        self._connection, self._query, self._form, self.item = connection, query, "", ""
        self._page = ""

    async def send(self, asked: str = "", values: dict[str, str] | None = None) -> float:
        """Returns the seconds until the page's last element has arrived."""
        message, started = BackMsg(), time.perf_counter()
        message.rerun_script.page_name, message.rerun_script.query_string = "annotate", self._query
        message.rerun_script.page_script_hash = self._page
        if asked:
            act = ["send", asked, self.item, {"values": values, "note": "", "unsure": False}]
            trigger = json.dumps([{"event": "act", "value": act}])
            message.rerun_script.widget_states.widgets.add(
                id=f"$$STREAMLIT_INTERNAL_KEY_{self._form}__events", json_trigger_value=trigger
            )
        await self._connection.send(message.SerializeToString())
        while (reply := ForwardMsg.FromString(await self._connection.recv(decode=False))).WhichOneof(
            "type"
        ) != "script_finished":
            if failure := reply.delta.new_element.exception.message:
                raise SystemExit(f"The page failed: {failure}")
            self._page = reply.navigation.page_script_hash or self._page
            component = reply.delta.new_element.bidi_component
            if shown := re.search(r'data-item=\\"([^\\]+)', component.json):
                self._form, self.item = component.id, shown[1]
        return time.perf_counter() - started


def some_values(chance: random.Random) -> dict[str, str]:
    return {each.name: chance.choice([*each.options]) for each in SCHEME.dimensions}


def prepare(home: Home, lite: Path) -> Queue:
    """The real instances, repeated under new ids, with most of the work done already."""
    real, chance = read_instances([(lite.name, lite.read_bytes())]), random.Random(0)
    copies = [
        Instance(each.problem.but(id=f"copy-{n}"), each.solution)
        for n in range(INSTANCES)
        for each in [real[n % len(real)]]
    ]
    queue = Queue(import_instances(home, "copies", copies), SCHEME)
    queue.set_per_item(PER_ITEM)
    with transaction(queue.dataset.home):
        for item in queue.items[:DONE_BEFORE]:
            for number in chance.sample(range(ANNOTATORS), PER_ITEM):
                save(queue.dataset.home, SCHEME, item, f"rater{number}", Label(values=some_values(chance)), "done")
    return queue


async def measure(
    port: int, labels: int, pause: float
) -> tuple[list[float], list[float], dict[tuple[str, str], dict[str, str]]]:
    """The seconds of a page that only asks for a name, those of each label, and the labels that were given."""
    address, protocols = f"ws://127.0.0.1:{port}/_stcore/stream", [Subprotocol("streamlit")]
    seconds, given = list[float](), dict[tuple[str, str], dict[str, str]]()

    async def annotate(name: str) -> None:
        chance = random.Random(name)
        async with connect(address, subprotocols=protocols, max_size=None, proxy=None) as connection:
            await (tab := Tab(connection, f"data=copies&scheme=issues&annotator={name}")).send()
            for _ in range(labels):
                given[tab.item, name] = values = some_values(chance)
                await asyncio.sleep(chance.expovariate(1 / pause))
                await tab.send("draft", values)
                await asyncio.sleep(chance.expovariate(1 / pause))
                seconds.append(await tab.send("done", values))

    async with connect(address, subprotocols=protocols, proxy=None) as connection:
        empty = [await Tab(connection, "data=copies&scheme=issues").send() for _ in range(41)][1:]
    await asyncio.gather(*(annotate(f"rater{number}") for number in range(ANNOTATORS)))
    return empty, seconds, given


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with lite.jsonl")
    parser.add_argument("--labels", type=int, default=25, help="by each annotator")
    parser.add_argument("--pause", type=float, default=2.5, help="the mean seconds before each draft and each label")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        queue = prepare(Home(Path(folder)), arguments.data / "lite.jsonl")
        with serving(Path(folder)) as (port, _):
            empty, seconds, given = asyncio.run(measure(port, arguments.labels, arguments.pause))
        stored = {(each.item, each.annotator): each.label.values for each in entries(queue.dataset.home, SCHEME)}
    baseline, cuts = 1000 * quantiles(empty, n=2)[0], [1000 * each for each in quantiles(seconds, n=20)]
    print(f"The page without an item, alone: {baseline:.0f} ms at the median")
    for name, time_taken in (("median", cuts[9]), ("95th percentile", cuts[18])):
        print(f"Saving and showing the next, {name}: {time_taken:.0f} ms, {time_taken / baseline:.1f} times that")
    kept = sum(stored.get(key) == values for key, values in given.items())
    print(f"{kept} of {len(seconds)} labels are stored as they were given")


if __name__ == "__main__":
    main()
