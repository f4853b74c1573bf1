"""The app on a busy machine, where a request from the browser can arrive after its page has been left."""

import signal
import threading
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from core.runs import Sampling, Stage, actions
from tests.support.browser import button, settle
from tests.support.endpoint import repairing
from tests.support.runs import run_until

DELAY_THE_SOCKET = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  const copy = message.slice();
  setTimeout(() => send.call(this, copy), window.socketDelay ?? 0);
};
"""


@contextmanager
def slowed_server(server):
    """Lets the server's process run only half of the time."""
    done = threading.Event()

    def pause_repeatedly():
        while not done.wait(0.05):
            server.process.send_signal(signal.SIGSTOP)
            time.sleep(0.05)
            server.process.send_signal(signal.SIGCONT)

    thread = threading.Thread(target=pause_repeatedly)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def slow_down_browser(page):
    """Halves the browser's speed, and delays what it sends by more than the time between two polls."""
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 2})
    page.evaluate("window.socketDelay = 700")


def answer_slowly(request):
    time.sleep(4)
    return repairing(request)


def test_the_page_follows_stages_that_approve_themselves_and_no_setting_changes(page, server, home, endpoint):
    run = run_until(home, Stage.ISSUE, endpoint.settings(), sampling=Sampling(samples=0))
    run = actions.configure(run, run.settings.but(auto=(Stage.FILES, Stage.ELEMENTS)))
    endpoint.respond = answer_slowly
    errors = []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda message: errors.append(message.text) if "delta" in message.text else None)
    page.add_init_script(DELAY_THE_SOCKET)
    page.goto(f"{server.url}/issue?run={run.id}")
    expect(button(page, "Approve")).to_be_visible()
    settle(page)

    slow_down_browser(page)
    with slowed_server(server):
        button(page, "Approve").click()
        expect(page.locator('.st-key-steps a[href*="locations"]')).to_contain_text("waits for you", timeout=120_000)
        page.wait_for_timeout(2000)  # The last polls are still on their way.

    assert errors == []
    assert page.url == f"{server.url}/locations?run={run.id}"
    expect(button(page, "Approve")).to_be_visible()
    assert run.reloaded().settings == run.settings
