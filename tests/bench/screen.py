"""Measure the screen with its side panes full, and in a session of 10,000 messages.

    python3 tests/bench/screen.py [REPLY.md]

The reply is streamed in four-character deltas, 500 a second; the default is made of the README.
"""

import os
import pty
import select
import statistics
import sys
import tempfile
import termios
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from harness.model import Model, Reply, call, plan, say
from harness.waiting import until
from harness.world import SOURCE, World

RUNS, MESSAGES = 9, 10_000


class Terminal:
    """A 120x40 pseudo-terminal with no emulator behind it: bytes are only counted and searched."""

    def __init__(self, world, *args):
        self.world, self.output = world, b""
        self.master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (40, 120))
        self.began = time.perf_counter()
        streams = dict.fromkeys(("stdin", "stdout"), slave)
        self.child = world.start(*args, env={"TERM": "xterm-256color"}, **streams)
        os.close(slave)

    def wait(self, text):
        start = len(self.output)
        while text.encode() not in self.output[start:]:
            assert select.select([self.master], [], [], 600)[0], (
                f"no {text} in {self.output[-999:]}"
            )
            self.output += os.read(self.master, 65536)
        return time.perf_counter()

    def settle(self):
        while select.select([self.master], [], [], 0.2)[0]:
            self.output += os.read(self.master, 65536)

    def echo_ms(self, key):
        pressed = time.perf_counter()
        os.write(self.master, key.encode())
        return (self.wait(key) - pressed) * 1000

    def memory_mib(self, *names):
        pids = [pid for name in names for pid in self.world.processes(name)]
        rollups = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids]
        return sum(int(text.split("Pss:")[1].split()[0]) for text in rollups) / 1024

    def close(self):
        os.write(self.master, b"\x15\x04")
        self.child.wait()
        os.close(self.master)
        until(lambda: not self.world.processes("tiller-engine"))


def paced(text):
    began = time.perf_counter()
    for n, at in enumerate(range(0, len(text), 4)):
        time.sleep(max(0, began + n / 500 - time.perf_counter()))
        yield text[at : at + 4]


def full_panes(world, model, reply):
    for n in range(40):
        world.run("-p", f"an earlier session, number {n}")
    model.play(plan(*(f"A step of the plan, number {n}" for n in range(40))), "Ready.")
    world.run("-p", "make a plan", status=1)
    terminal = Terminal(world, "-c")
    terminal.wait("Ready.")
    terminal.settle()
    model.play(Reply(paced(reply + "\n\nþ")))
    before = len(terminal.output)
    os.write(terminal.master, b"go\r")
    terminal.wait("þ")
    terminal.settle()
    print(f"both side panes full: {len(terminal.output) - before} bytes for {len(reply.encode())}")
    terminal.close()


def fill(world, model, messages):
    """A session of so many messages, made by the engine with the interface looking on."""
    paragraph = "Some **words** with `code`, about as many as a model says before a call. " * 3
    terminal, memory = Terminal(world), []
    terminal.wait("idle")
    for n, start in enumerate(range(0, messages, 1000)):
        rounds = min(messages - start, 1000) // 2 - 1
        model.play(*[say(paragraph, call("glob", pattern="x"))] * rounds, chr(0x400 + n))
        os.write(terminal.master, b"go on\r")
        terminal.wait(chr(0x400 + n))
        model.requests.clear()
        memory.append(f"{terminal.memory_mib('tiller'):.1f}")
    print(f"the interface's memory on the way to {messages} messages, MiB:", *memory)
    terminal.close()
    return world.sessions()[0]["id"], chr(0x400 + n)


def visit(world, session, last_word):
    terminal = Terminal(world, "-r", session)
    opened = (terminal.wait(last_word) - terminal.began) * 1000
    terminal.settle()
    echo = statistics.median(terminal.echo_ms(key) for key in "αβγδεζηθικλμνξο")
    figures = opened, echo, terminal.memory_mib("tiller", "tiller-engine")
    terminal.close()
    return figures


def main(reply=None):
    text = Path(reply).read_text() if reply else ((SOURCE / "README.md").read_text() * 9)[:19_000]
    with (
        tempfile.TemporaryDirectory() as root,
        Model() as model,
        World(Path(root), model.url) as world,
    ):
        full_panes(world, model, text)
        sessions = {size: fill(world, model, size) for size in (10, MESSAGES)}
        runs = [[visit(world, *session) for session in sessions.values()] for _ in range(RUNS)]
        for size, figures in zip(sessions, zip(*runs, strict=True), strict=True):
            opened, echo, memory = map(statistics.median, zip(*figures, strict=True))
            print(f"{size} messages: open in {opened:.1f} ms, echo {echo:.2f} ms, {memory:.1f} MiB")


if __name__ == "__main__":
    main(*sys.argv[1:])
