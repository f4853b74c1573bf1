"""A loopback server that lists a project's open issues in pages, as GitHub's or GitLab's API does."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

ROOTS = {"github": "/api/v3/repos/team/calc", "gitlab": "/api/v4/projects/team%2Fcalc"}
ROOTS_IN_LINKS = {"github": "/api/v3/repositories/77", "gitlab": "/api/v4/projects/77"}
OPEN_STATES = {"github": "open", "gitlab": "opened"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        tracker = self.server.tracker
        tracker.requests.append(self.path)
        tracker.times.append(time.monotonic())
        tracker.authorizations.add(self.headers.get("Authorization"))
        status, headers, body = tracker.answer(self.path)
        status, more_headers = tracker.overrides.get(len(tracker.requests), (status, {}))
        self.send_response(status)
        for name, value in (headers | more_headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body if status == 200 else {"message": "No"}).encode())

    def log_message(self, *args):
        pass


class LoopbackTracker:
    """It serves two items on a page, whatever is asked, and reaches the next only by the cursor in its `Link`."""

    def __init__(self, forge):
        self.forge = forge
        self.items = []
        self.comments = {}
        self.overrides = {}
        """The status and further headers of some answers, by the request's number from 1."""
        self.requests = []
        self.times = []
        self.authorizations = set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.tracker = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}/team/calc"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def add(self, number, title, body=None, comments=(), **fields):
        item = {"title": title, "created_at": "2021-03-04T05:06:07Z", "updated_at": "2021-03-05T00:00:00Z"}
        if self.forge == "github":
            item |= {"number": number, "body": body, "comments": len(comments)}
        else:
            item |= {"iid": number, "id": 9000 + number, "description": body, "user_notes_count": len(comments)}
        self.items.insert(0, item | fields)
        self.comments[number] = [{"body": text, "user": None, "author": {"username": "bot"}} for text in comments]

    def answer(self, address):
        parts = urlsplit(address)
        query = {name: values[0] for name, values in parse_qs(parts.query).items()}
        path = parts.path.removeprefix(ROOTS[self.forge]).removeprefix(ROOTS_IN_LINKS[self.forge])
        state = OPEN_STATES[self.forge]
        if path == "/issues" and query.get("state") == state:
            first = int(query.get("after", 0))
            following = f"http://{self.host}{ROOTS_IN_LINKS[self.forge]}/issues?state={state}&after={first + 2}"
            headers = {"Link": f'<{following}>; rel="next"'} if first + 2 < len(self.items) else {}
            return 200, headers, self.items[first : first + 2]
        if path.startswith("/issues/") and path.endswith("/comments" if self.forge == "github" else "/notes"):
            return 200, {}, self.comments[int(path.split("/")[2])]
        return 404, {}, None
