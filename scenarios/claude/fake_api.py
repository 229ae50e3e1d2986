"""A model API on loopback that plays scripts, so that Claude Code runs with no account."""

import contextlib
import itertools
import json
import re
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LATE = 1.0
"""A gap that keeps the call out of the transcript even when the machine is slow."""
_SCRIPT_NAME = re.compile(r"(?:<teammate-message[^>]*>\s*)?(task-\d+)(?:\s*</teammate-message>)?")


@dataclass
class Reply:
    """One message of the model: text, then tool calls as (name, input).

    `gap` is the seconds between the last block and the end of the message. From about 10 ms on,
    Claude Code opens the dialog before it has written the call to the transcript.
    With `hold`, the stream stops after the text until that event is set.
    """

    text: str = ""
    calls: list = field(default_factory=list)
    gap: float = 0
    hold: threading.Event | None = None


@dataclass
class Refusal:
    status: int
    kind: str
    message: str = "The fake API refuses"
    headers: dict = field(default_factory=dict)


def usage_limit(resets_at):
    """What a subscription gets once it is used up. `resets_at` is in whole seconds."""
    headers = dict.fromkeys(("status", "5h-status", "overage-status"), "rejected")
    headers |= dict.fromkeys(("reset", "5h-reset"), resets_at)
    headers |= {"representative-claim": "five_hour", "5h-utilization": "1.0"}
    named = {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in headers.items()}
    return Refusal(429, "rate_limit_error", headers=named)


class Hang:
    """No byte of an answer, ever."""


def call(tool, gap=0, **arguments):
    return Reply(calls=[(tool, arguments)], gap=gap)


def bash(command, gap=0, **arguments):
    return call("Bash", gap, command=command, **{"description": "Run the step", **arguments})


def question(text, header="Choice", labels=("Alpha", "Beta"), several=False):
    options = [{"label": label, "description": f"Use {label}"} for label in labels]
    return {"question": text, "header": header, "options": options, "multiSelect": several}


def ask(*questions, gap=0):
    return call("AskUserQuestion", gap, questions=list(questions))


def plan(text, gap=0):
    """The two steps of a plan: write the file that the request names, then ask for approval."""

    def write(request):
        path = re.findall(r"/[\w/.-]+/plans/[\w-]+\.md", json.dumps(request["messages"]))[-1]
        return call("Write", file_path=path, content=text)

    return write, call("ExitPlanMode", gap)


class FakeApi(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        self.turn_requests = 0
        self._scripts = {}
        self._numbers = itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def script(self, *steps):
        """The prompt that makes the model take these steps, one a request, and then say "Done."

        A step is a Reply, a Refusal, a Hang, or a function of the request that gives one.
        """
        name = f"task-{next(self._numbers)}"
        self._scripts[name] = steps
        return name

    def step_for(self, request):
        if not request.get("tools"):
            return Reply("Side answer")  # such as the session's title
        self.turn_requests += 1
        steps = iter(())
        for message in request["messages"]:
            if message["role"] == "assistant":
                next(steps, None)
                continue
            content = message["content"]
            for block in [{"text": content}] if isinstance(content, str) else content:
                if named := _SCRIPT_NAME.fullmatch(block.get("text", "").strip()):
                    steps = iter(self._scripts[named[1]])
        step = next(steps, Reply("Done."))
        return step(request) if callable(step) else step

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with contextlib.suppress(ConnectionError):
            if "count_tokens" in self.path:
                self._send_json(200, {"input_tokens": 100})
                return
            match self.server.step_for(request):
                case Hang():
                    self.server.closing.wait()
                case Refusal(status, kind, message, headers):
                    error = {"type": kind, "message": message}
                    self._send_json(status, {"type": "error", "error": error}, headers)
                case reply:
                    self._stream(reply, request["model"])

    def _send_json(self, status, body, headers=None):
        self.send_response(status)
        for header in (headers or {}).items():
            self.send_header(*header)
        self.send_header("content-type", "application/json")
        self.send_header("x-should-retry", "false")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def _stream(self, reply, model):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        usage = {"input_tokens": 100, "output_tokens": 20}
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
        message |= {"model": model, "content": [], "stop_reason": None, "usage": usage}
        events = [_event("message_start", message=message)]
        index = itertools.count()
        if reply.text:
            start, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}
            events += _block(next(index), start, delta)
        if reply.hold:
            self._flush(events)
            while not (reply.hold.wait(0.05) or self.server.closing.is_set()):
                pass
        for name, arguments in reply.calls:
            start = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
            events += _block(next(index), start | {"input": {}}, delta)
        if reply.gap:
            self._flush(events)
            time.sleep(reply.gap)
        stop = {"stop_reason": "tool_use" if reply.calls else "end_turn", "stop_sequence": None}
        events += [_event("message_delta", delta=stop, usage=usage), _event("message_stop")]
        self._flush(events)

    def _flush(self, events):
        self.wfile.write("".join(events).encode())
        events.clear()


def _block(index, start, delta):
    return [
        _event("content_block_start", index=index, content_block=start),
        _event("content_block_delta", index=index, delta=delta),
        _event("content_block_stop", index=index),
    ]


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
