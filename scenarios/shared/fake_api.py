"""A model API on loopback that plays scripts, so that the real programs run with no account."""

import contextlib
import itertools
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scenarios.shared import protocols
from scenarios.shared.steps import Hang, Refusal, Reply

KEY = "made-up-for-the-fake-api-0123456789"
SIDE_ANSWER = "Side answer"
"""What a request outside a turn gets, and so the title of most sessions."""
_SCRIPT_NAME = re.compile(r"(?:<teammate-message[^>]*>\s*)?(task-\d+)(?:\s*</teammate-message>)?")


class FakeApi(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        self.turns = []
        """Each request that was part of a turn, as a Protocol."""
        self._scripts = {}
        self._numbers = itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def script(self, *steps):
        """The prompt that makes the model take these steps, one a request, and then say "Done."

        A step is a Reply, a Refusal, a Hang, or a function of the request's JSON that gives one.
        """
        name = f"task-{next(self._numbers)}"
        self._scripts[name] = steps
        return name

    def heard(self):
        """The user's texts in the latest request of a turn, with all that the program added."""
        return [text for turn in self.turns[-1:] for role, text in turn.history() if role == "user"]

    def step_for(self, asked):
        if schema := asked.schema():
            return Reply(json.dumps(_plainest(schema)))
        if not asked.tools():
            return Reply(SIDE_ANSWER)
        self.turns.append(asked)
        steps = iter(())
        for role, parts in itertools.groupby(asked.history(), key=lambda part: part[0]):
            if role == "assistant":
                next(steps, None)
            elif role == "user":
                for prompt in (prompt for _, text in parts for prompt in asked.prompts(text)):
                    if named := _SCRIPT_NAME.fullmatch(prompt.strip()):
                        steps = iter(self._scripts[named[1]])
        step = next(steps, Reply("Done."))
        return step(asked.request) if callable(step) else step

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self._send_json(404, {"error": {"message": "The fake API has no such path"}})

    def do_POST(self):
        with contextlib.suppress(ConnectionError):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            path = self.path.partition("?")[0]
            if path.endswith(("count_tokens", "countTokens")):
                self._send_json(200, dict.fromkeys(("input_tokens", "totalTokens"), 100))
            elif end := next(filter(path.endswith, protocols.BY_PATH), None):
                self._answer(protocols.BY_PATH[end](path, json.loads(body)))
            else:
                self.do_GET()

    def _answer(self, asked):
        match self.server.step_for(asked):
            case Hang():
                self.server.closing.wait()
            case Refusal() as refusal:
                self._send_json(refusal.status, asked.error(refusal), refusal.headers)
            case reply if asked.is_streamed:
                self._stream(reply, *asked.stream(reply))
            case reply:
                self._send_json(200, asked.whole(reply))

    def _send_json(self, status, body, headers=None):
        self.send_response(status)
        for header in (headers or {}).items():
            self.send_header(*header)
        self.send_header("content-type", "application/json")
        self.send_header("x-should-retry", "false")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def _stream(self, reply, text, calls, end):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        # With no pause, all goes in one write: when a program saves a call can depend on that.
        unsent = text
        if reply.hold:
            self._flush(unsent)
            while not (reply.hold.wait(0.05) or self.server.closing.is_set()):
                pass
        unsent += calls
        if reply.gap:
            self._flush(unsent)
            time.sleep(reply.gap)
        self._flush(unsent + end)

    def _flush(self, events):
        self.wfile.write("".join(events).encode())
        events.clear()


def _plainest(schema):
    """The plainest value that fits a JSON schema."""
    kind = str(schema.get("type", "object")).lower()
    if "enum" in schema:
        return schema["enum"][0]
    if kind == "object":
        return {name: _plainest(part) for name, part in schema.get("properties", {}).items()}
    return {"integer": 1, "number": 1, "boolean": False, "array": []}.get(kind, SIDE_ANSWER)
