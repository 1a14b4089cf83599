"""tiller against a real llama-server and a real model. Only the protocol is judged, not its wit."""

import shutil
import subprocess

import pytest

import llama
from harness.waiting import until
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
    screen.enter("Create one file, hello.txt, containing hello. Then say that it is done.")
    assert "Allow write_file?" in screen.wait("y allow", PATIENCE)
    assert git(world, "status", "--porcelain") == ""
    screen.press("y")

    def text_after_the_call():
        """Refuses any further calls, which a small model may make unasked."""
        events = world.trace()
        results = [event["seq"] for event in events if event["type"] == "result"]
        if results and events[-1].get("state") == "waiting":
            world.send("/deny that is all")
        later = [event for event in events if results and event["seq"] > results[0]]
        return "".join(e.get("text", "") for e in later if e["type"] == "delta").split()

    words = until(text_after_the_call, screen.text, PATIENCE)
    screen.wait(words[0])
    world.send("/stop")
    screen.wait(lambda text: not text.splitlines()[-1].startswith((" running", " waiting")))

    assert git(world, "status", "--porcelain").startswith("?? ")
    first, *_, last = world.trace("reply")
    result = world.trace("result")[0]
    assert (result["id"], result["outcome"]) == (first["calls"][0]["id"], "ok")
    assert first["input_tokens"] > 0 and words[0] in last["text"]
    assert [event for event in world.trace("notice") if event.get("outcome") == "failed"] == []
