"""A mirror of the model hub on loopback. Like most mirrors, it lists Xet hashes but has no Xet."""

import json
import re
import threading
from contextlib import contextmanager
from hashlib import sha1, sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c" * 40
SHUTDOWN_POLL_SECONDS = 0.01


class MockHub(ThreadingHTTPServer):
    """Serves `files`, a map of filename to bytes, under any model name and revision."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubRequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.corrupted_filenames = set()  # Their bodies are zeroed in transit.
        self.downloaded_filenames = []
        self.request_paths = []
        self.authorization_headers = []

    def publish_directory(self, directory):
        self.files = {path.name: path.read_bytes() for path in directory.iterdir()}


class HubRequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.request_paths.append(self.path)
        hub.authorization_headers += self.headers.get_all("Authorization", [])
        match = re.search(r"/resolve/(\w+)/(.+)", self.path)
        if match and match[2] in hub.files:
            self.send_file(*match.groups())
        elif "/tree/" in self.path:
            self.send_json([describe_file(*entry) for entry in hub.files.items()])
        elif "/revision/" in self.path:
            self.send_json({"id": "someone/tiny", "sha": COMMIT})
        else:
            self.send_error(404)

    do_HEAD = do_GET

    def send_file(self, commit, filename):
        contents = self.server.files[filename]
        entry = describe_file(filename, contents)
        headers = {"X-Repo-Commit": commit, "ETag": entry.get("lfs", entry)["oid"]}
        if self.command == "GET":
            self.server.downloaded_filenames.append(filename)
        is_corrupted = filename in self.server.corrupted_filenames
        self.send_body(bytes(len(contents)) if is_corrupted else contents, headers)

    def send_json(self, value):
        self.send_body(json.dumps(value).encode(), {"Content-Type": "application/json"})

    def send_body(self, body, headers):
        self.send_response(200)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        """Write nothing to stderr."""


def describe_file(filename, contents):
    size, checksum = len(contents), sha256(contents).hexdigest()
    blob_id = sha1(b"blob %d\0%b" % (size, contents)).hexdigest()
    entry = {"type": "file", "path": filename, "size": size, "oid": blob_id}
    if filename.endswith((".safetensors", ".bin")):
        entry |= {"lfs": {"oid": checksum, "size": size, "pointerSize": 130}, "xetHash": checksum}
    return entry


@contextmanager
def serve_mock_hub():
    with MockHub() as hub:
        threading.Thread(target=hub.serve_forever, args=[SHUTDOWN_POLL_SECONDS]).start()
        try:
            yield hub
        finally:
            hub.shutdown()
