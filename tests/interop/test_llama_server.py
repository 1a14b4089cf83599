"""tiller against a real llama-server and a real model. Only the protocol is judged, not its wit."""

import shutil
import subprocess

import pytest

import llama
from harness.world import World

# The first request reads the whole prompt, which on two slow cores takes over a minute.
PATIENCE = 400


@pytest.fixture
def world(tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    try:
        with llama.serve(tmp_path / "llama.log") as url, World(tmp_path, url) as place:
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
    screen.enter("Create hello.txt containing hello")
    assert "Allow write_file?" in screen.wait("y allow", PATIENCE)
    assert git(world, "status", "--porcelain") == ""
    screen.press("y")
    text = screen.wait(lambda text: text.splitlines()[-1].startswith(" idle"), PATIENCE)

    assert git(world, "status", "--porcelain") == "?? hello.txt\n"
    events = world.trace()
    first, *_, last = [event for event in events if event["type"] == "reply"]
    (result,) = [event for event in events if event["type"] == "result"]
    assert (result["id"], result["outcome"]) == (first["calls"][0]["id"], "ok")
    assert last["outcome"] == "ok" and last["input_tokens"] > first["input_tokens"] > 0
    assert [event for event in events if event["type"] == "notice"] == []

    streamed = [e["text"] for e in events if e["type"] == "delta" and e["seq"] > result["seq"]]
    assert streamed and last["text"].startswith("".join(streamed))
    assert last["text"].split()[-1] in text
