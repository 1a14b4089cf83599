"""tiller against a real llama-server and a real model. Only the protocol is judged, not its wit."""

import shutil
import subprocess

import pytest

import llama
import relay
from harness.waiting import until
from harness.world import World

# The first request reads the whole prompt, which on two slow cores takes over a minute.
PATIENCE = 400


@pytest.fixture
def world(tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    try:
        with (
            llama.serve(tmp_path / "llama.log") as server,
            relay.to(server) as url,
            World(tmp_path, url) as place,
        ):
            place.env["TILLER_MODEL"] = "smollm2"
            yield place
    except llama.Unavailable as reason:
        pytest.skip(str(reason))


def git(world, *args):
    done = subprocess.run(["git", *args], cwd=world.project, capture_output=True, check=True)
    return done.stdout.decode()


def test_a_real_model_streams_into_the_interface_and_changes_a_file(world):
    git(world, "init", "-q")
    screen = world.tui()
    screen.enter("Create one file, hello.txt, containing hello. Then say that it is done.")
    assert "Allow write_file?" in screen.wait("y allow", PATIENCE)
    assert git(world, "status", "--porcelain") == ""
    screen.press("y")

    def has_ended():
        """Refuses any further calls of that reply, which a small model may make unasked."""
        state = world.sessions()[0]["state"]
        if state == "waiting" and len(world.trace("approval")) > len(world.trace("answer")) > 0:
            world.send("/deny")
        return state not in ("running", "waiting")

    until(has_ended, screen.text, PATIENCE)
    assert git(world, "status", "--porcelain") == "?? hello.txt\n"
    first, last = world.trace("reply")
    result = world.trace("result")[0]
    assert (result["id"], result["outcome"]) == (first["calls"][0]["id"], "ok")
    assert first["outcome"] == last["outcome"] == "ok"
    assert first["input_tokens"] > 0 and last["output_tokens"] > 0

    # Text is stored as deltas only if it came while the reply was still going on.
    streamed = "".join(e["text"] for e in world.trace("delta") if e["seq"] > result["seq"])
    assert streamed and last["text"].startswith(streamed)
    screen.wait(last["text"].split()[0])
