"""A stand-in for the Hub on loopback: enough of its API to push a model and load it back."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, repositories = urlsplit(self.path).path, self.server.repositories
        if path == "/api/repos/create":
            request = json.loads(body)
            name = f"{request.get('organization') or 'me'}/{request['name']}"
            if name not in repositories and (
                request.get("private") or request.get("visibility") == "private"
            ):
                self.server.private.add(name)
            repositories.setdefault(name, {})
            return self.answer({"url": f"{self.server.url}/{name}"})
        if path == "/api/validate-yaml":
            return self.answer({})
        name, action = re.fullmatch(r"/api/models/(.+)/(preupload|commit)/main", path).groups()
        if action == "preupload":
            files = json.loads(body)["files"]
            return self.answer(
                {
                    "files": [
                        {"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in files
                    ]
                }
            )
        if name.endswith("full"):
            return self.answer({"error": "storage is full"}, 403)
        for entry in map(json.loads, body.splitlines()):
            if entry["key"] == "file":
                repositories[name][entry["value"]["path"]] = base64.b64decode(entry["value"]["content"])
        commit = self.commit(name)
        return self.answer({"commitUrl": f"{self.server.url}/{name}/commit/{commit}", "commitOid": commit})

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        match = re.fullmatch(r"(/api/models)?/([^/]+/[^/]+)(?:/(\w+)/[^/]+)?/?(.*)", path)
        if not match or match[2] not in self.server.repositories:
            return self.answer({}, 404, {"X-Error-Code": "RepoNotFound"})
        api, name, action, rest = match.groups()
        files, headers = self.server.repositories[name], {"X-Repo-Commit": self.commit(name)}
        if api and action == "tree" and not rest:
            return self.answer(
                [
                    {"type": "file", "path": f, "size": len(c), "oid": hashlib.sha1(c).hexdigest()}
                    for f, c in files.items()
                ]
            )
        if api and action != "tree":
            return self.answer(
                {
                    "id": name,
                    "sha": self.commit(name),
                    "private": name in self.server.private,
                    "siblings": [{"rfilename": file} for file in files],
                }
            )
        if rest not in files:
            return self.answer({}, 404, headers | {"X-Error-Code": "EntryNotFound"})
        return self.answer(files[rest], 200, headers | {"ETag": f'"{hashlib.sha1(files[rest]).hexdigest()}"'})

    def do_HEAD(self):
        self.do_GET()

    def commit(self, name):
        return hashlib.sha1(b"".join(self.server.repositories[name].values())).hexdigest()

    def answer(self, content, status=200, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *args):
        pass


@contextmanager
def fake_hub(home):
    """The server, with `repositories` and the `environment` that points a process at it."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.repositories = f"http://127.0.0.1:{server.server_port}", {}
    server.private = set()
    server.environment = {"HF_ENDPOINT": server.url, "HF_HOME": str(home), "HF_TOKEN": "hf_test"}
    server.environment |= {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
