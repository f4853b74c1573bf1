"""A loopback server that answers as the APIs of GitHub and GitLab do, and serves bare repositories to git."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, urlsplit

from tests.support.repos import git


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        forge = self.server.forge
        path = urlsplit(self.path).path
        forge.requests.append((path, self.headers.get("Authorization")))
        if path in forge.redirects:
            self.send_response(301)
            self.send_header("Location", forge.redirects[path])
            self.end_headers()
        elif path in forge.answers:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(forge.answers[path]).encode())
        else:
            super().do_GET()

    def log_message(self, *args):
        pass


class LoopbackForge:
    def __init__(self, folder):
        self.folder = folder
        self.answers = {}
        self.redirects = {}
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=str(folder)))
        self._server.forge = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.site = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def push(self, repository, project, *refspecs):
        bare = self.folder / f"{project}.git"
        bare.mkdir(parents=True, exist_ok=True)
        git(bare, "init", "-q", "--bare", "-b", "main")
        git(repository, "push", "-q", str(bare), *refspecs)
        git(bare, "update-server-info")

    def github_issue(self, project, number, title, **fields):
        path = f"/api/v3/repos/{project}/issues/{number}"
        self.answers[path] = {"number": number, "title": title, "body": None, **fields}
        self.answers[f"{path}/comments"] = []

    def github_pull(self, project, number, body, base_sha="0" * 40):
        self.github_issue(project, number, "A pull request", pull_request={})
        pull = {"number": number, "title": "Mend `half`", "body": body, "base": {"ref": "main", "sha": base_sha}}
        self.answers[f"/api/v3/repos/{project}/pulls/{number}"] = pull
        return f"{self.site}/{project}/pull/{number}"

    def gitlab_issue(self, project, number, title, notes=None):
        path = f"/api/v4/projects/{quote(project, safe='')}/issues/{number}"
        self.answers[path] = {"iid": number, "project_id": 5, "title": title, "description": None}
        if notes is not None:
            self.answers[f"{path}/notes"] = notes
        return f"{self.site}/{project}/-/issues/{number}"

    def gitlab_merge_request(self, project, number, closes=()):
        path = f"/api/v4/projects/{quote(project, safe='')}/merge_requests/{number}"
        self.answers[path] = {"project_id": 5, "title": "Mend `half`", "target_branch": "main", "diff_refs": None}
        self.answers[f"{path}/closes_issues"] = list(closes)
        return f"{self.site}/{project}/-/merge_requests/{number}"
