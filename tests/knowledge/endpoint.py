"""An OpenAI-compatible endpoint whose vector of a text counts its letters."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from string import ascii_lowercase


class ScriptedEndpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.letters = ascii_lowercase
        # A status and a body, in place of the vectors.
        self.reply = None
        self.trickles = False
        self.requests = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def texts(self):
        return [text for _headers, body in self.requests for text in body["input"]]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.headers, body))
        vectors = [[text.lower().count(letter) + 0.01 for letter in self.server.letters] for text in body["input"]]
        data = [{"index": place, "embedding": vector} for place, vector in enumerate(vectors)]
        status, answer = self.server.reply or (200, json.dumps({"data": data[::-1]}))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        with suppress(OSError):
            for _ in range(100 * self.server.trickles):
                self.wfile.write(b"\n")
                time.sleep(0.05)
            self.wfile.write(answer.encode())

    def log_message(self, *arguments):
        pass
