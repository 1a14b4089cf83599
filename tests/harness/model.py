"""A scripted chat completions server on loopback.

It splits its bytes at seeded random places, and rejects a malformed history as a real API would.
"""

import contextlib
import itertools
import json
import random
import re
import select
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.waiting import until


class Gate:
    """Holds a stream up, at its place among a reply's parts, until the test opens it."""

    def __init__(self):
        self.reached, self.opened, self.abandoned = (threading.Event() for _ in range(3))

    def wait(self):
        until(self.reached.is_set)

    def open(self):
        self.opened.set()


@dataclass
class Call:
    name: str
    arguments: dict | str


@dataclass
class Think:
    text: str


class Cut:
    """Drops the connection."""


@dataclass
class Reply:
    """Parts are text, Think, Call, Gate, Cut, a whole delta as a dict, or raw bytes."""

    parts: tuple
    finish: str | None = "auto"  # None ends the stream without a finish or [DONE]
    usage: bool = True


@dataclass
class Refusal:
    status: int
    body: str
    headers: dict = field(default_factory=dict)


def say(*parts, **options):
    return Reply(parts, **options)


def call(name, **arguments):
    return Call(name, arguments)


def bash(command, **more):
    return call("bash", command=command, **more)


def plan(*steps):
    return call("plan", steps=[{"title": s} if isinstance(s, str) else s for s in steps])


def done(**more):
    return call("step", status="done", **more)


def error(status, message, code=None, **headers):
    return Refusal(status, json.dumps({"error": {"message": message, "code": code}}), headers)


def event(value):
    return f"data: {json.dumps(value, ensure_ascii=False)}\n\n".encode()


@dataclass
class Request:
    path: str
    headers: dict
    raw: bytes
    port: int

    def __post_init__(self):
        self.body = json.loads(self.raw.decode())
        self.messages = self.body["messages"]
        self.last = self.messages[-1]["content"]

    @property
    def results(self):
        """The results of the last reply that made calls."""
        start = max(i for i, m in enumerate(self.messages) if m.get("tool_calls"))
        return [m["content"] for m in self.messages[start:] if m["role"] == "tool"]

    @property
    def step(self):
        """The step that the last message hands over, if it does."""
        found = re.search(r"(?:\A|\n)Current step: (n\d+) .*\Z", self.last)
        return found and found[1]


def violation(messages):
    roles = [m["role"] for m in messages]
    if roles[0] != "system" or "system" in roles[1:] or roles[-1] == "assistant":
        return f"bad order of roles: {roles}"
    if any(a == b != "tool" for a, b in itertools.pairwise(roles)):
        return f"roles that do not alternate: {roles}"
    waiting, seen = [], set()
    for message in messages:
        if message["role"] == "tool":
            if not waiting or waiting.pop(0) != message["tool_call_id"]:
                return f"a result without its call: {message}"
        elif waiting:
            return f"calls without results: {waiting}"
        if not (message["content"] or "").strip() and not message.get("tool_calls"):
            return f"an empty message: {message}"
        for made in message.get("tool_calls", []):
            if not made["id"] or made["id"] in seen:
                return f"a missing or repeated id: {made}"
            if not isinstance(json.loads(made["function"]["arguments"]), dict):
                return f"arguments that are no object: {made}"
            seen.add(made["id"])
            waiting.append(made["id"])
    return waiting and f"calls without results: {waiting}"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_POST(self):
        model = self.server.model
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            request = Request(self.path, dict(self.headers), raw, self.client_address[1])
            problem = violation(request.messages)
        except ValueError as invalid:
            problem = repr(invalid)
        if problem:
            model.violations.append(problem)
            return self.refuse(error(400, problem))
        number, reply = model.take(request)
        if isinstance(reply, Refusal):
            return self.refuse(reply)
        self.splits = random.Random(number)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.stream(reply if isinstance(reply, Reply) else say(reply), number)

    def refuse(self, refusal):
        self.send_response(refusal.status)
        for name, value in refusal.headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.send_header("Content-Length", len(refusal.body.encode()))
        self.end_headers()
        self.wfile.write(refusal.body.encode())

    def put(self, data):
        while data:
            size = self.splits.randint(1, max(40, len(data) // 2))
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data[:size]), data[:size]))
            data = data[size:]

    def delta(self, delta, finish=None):
        self.put(event({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}))

    def hold(self, gate):
        gate.reached.set()
        while not gate.opened.wait(0.01):
            if select.select([self.connection], [], [], 0)[0]:
                gate.abandoned.set()
                raise ConnectionResetError

    def put_call(self, made, index, number):
        text = made.arguments if isinstance(made.arguments, str) else json.dumps(made.arguments)
        head = {"index": index, "id": f"c{number}_{index}", "function": {"name": made.name}}
        self.delta({"tool_calls": [head]})
        for piece in (text[: len(text) // 2], text[len(text) // 2 :]):
            self.delta({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})

    def stream(self, reply, number):
        calls = 0
        for part in reply.parts:
            if part is Cut:
                raise ConnectionResetError
            if isinstance(part, Gate):
                self.hold(part)
            elif isinstance(part, bytes):
                self.put(part)
            elif isinstance(part, Call):
                self.put_call(part, calls, number)
                calls += 1
            elif isinstance(part, Think):
                self.delta({"reasoning_content": part.text})
            else:
                self.delta(part if isinstance(part, dict) else {"content": part})
        if reply.finish:
            natural = "tool_calls" if calls else "stop"
            self.delta({}, natural if reply.finish == "auto" else reply.finish)
            if reply.usage:
                usage = {"prompt_tokens": 1000, "completion_tokens": 200}
                self.put(event({"choices": [], "usage": usage}))
            self.put(b"data: [DONE]\n\n")
        self.wfile.write(b"0\r\n\r\n")


class Model:
    def __init__(self, tls=None):
        self.requests, self.violations, self.script = [], [], []
        self.otherwise = lambda request: "Done."
        self.lock = threading.Lock()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.model = self
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def play(self, *replies):
        """Queue replies. After them, `otherwise` answers."""
        self.script += replies

    def follow_plan(self):
        """After the queued replies, end each step as soon as it is handed over."""
        self.otherwise = lambda request: done() if request.step else "All finished."

    def take(self, request):
        with self.lock:
            self.requests.append(request)
            reply = self.script.pop(0) if self.script else self.otherwise(request)
            return len(self.requests), reply

    def request(self, index):
        until(lambda: len(self.requests) > index, lambda: f"{len(self.requests)} requests came")
        return self.requests[index]

    def handed_out(self):
        steps = [request.step for request in self.requests if request.step]
        return [step for i, step in enumerate(steps) if i == 0 or steps[i - 1] != step]
