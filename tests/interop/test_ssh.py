"""tiller through a real sshd on loopback, with the scripted model."""

import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from harness.model import Gate, done, plan, say
from harness.screen import Screen
from harness.waiting import until
from harness.world import TILLER

SSHD = shutil.which("sshd", path="/usr/sbin:/usr/bin")


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def ssh(world):
    """The ssh command for a host named `far`, where a login has the world's environment."""
    if not SSHD or not shutil.which("ssh"):
        pytest.skip("OpenSSH is not installed")
    if os.getuid() == 0 and not Path("/run/sshd").is_dir():
        pytest.skip("sshd, run by root, needs the directory /run/sshd")
    root = world.root
    for name in ("host", "user"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", root / name], check=True
        )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    env = {**world.env, "PATH": f"{TILLER.parent}:/usr/bin:/bin"}
    server = f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {root}/host
        AuthorizedKeysFile {root}/user.pub
        PidFile none
        StrictModes no
        SetEnv {" ".join(f'"{name}={value}"' for name, value in env.items())}
    """
    client = f"""
        HostName 127.0.0.1
        Port {port}
        IdentityFile {root}/user
        UserKnownHostsFile {root}/known
    """
    world.write(root / "known", f"[127.0.0.1]:{port} {(root / 'host.pub').read_text()}")
    command = [SSHD, "-D", "-E", root / "sshd.log", "-f", world.write(root / "sshd_config", server)]
    with subprocess.Popen(command) as daemon:
        try:
            until(lambda: listens(port), (root / "sshd.log").read_text)
            yield ["ssh", "-F", str(world.write(root / "ssh_config", client))]
        finally:
            daemon.terminate()


@pytest.fixture
def gate(model):
    """Where the work pauses, in the first of three steps."""
    gate = Gate()
    model.play(plan("One", "Two", "Three"), say("Working on it.", gate, done()))
    model.follow_plan()
    return gate


def kill_ssh(world):
    (pid,) = world.processes("ssh")
    os.kill(pid, signal.SIGKILL)


def test_work_goes_on_when_ssh_is_killed(world, model, ssh, gate):
    def log_in(line):
        env = world.environment({"TERM": "xterm-256color"})
        screen = Screen([*ssh, "-t", "far", f"cd {world.project} && {line}"], "/", env, (120, 30))
        world.screens.append(screen)
        return screen

    screen = log_in("tiller go")
    screen.wait("Working on it.")
    screen.enter("/skip n2")
    screen.type("half a thought")
    screen.wait(lambda text: "⊘ staged" in text and " › half a thought" in text)
    kill_ssh(world)
    until(lambda: not world.processes("tiller"))
    gate.open()
    until(lambda: model.handed_out() == ["n1", "n3"] and not world.processes("tiller-engine"))
    text = log_in("tiller -c").wait("While you were away, the agent finished.")
    assert "All finished." in text and "Plan 3/3" in text and " › half a thought" in text


def test_with_host_the_screen_stays_and_catches_up(world, model, ssh, gate):
    local = {name: None for name in world.env if name.startswith("TILLER_")}
    local |= {"TILLER_SSH": " ".join(ssh), "TILLER_HOME": world.root / "local"}
    screen = world.tui("--host", "far:project", "go", env=local)
    screen.wait("Working on it.")
    screen.type("half a thought")
    for _ in range(2):  # the first ssh had the terminal, and the later ones have none
        before = world.processes("ssh")
        kill_ssh(world)
        until(lambda before=before: world.processes("ssh") not in ([], before))
        screen.wait_status("running")
    screen.press("Tab", "Tab", "j", "s")
    screen.wait("⊘ staged")
    screen.close()
    until(lambda: not world.processes("ssh"))
    gate.open()
    world.await_state("idle")
    text = world.tui("--host", "far:project", "-c", env=local).wait("While you were away")
    assert text.count("Working on it.") == 1 and " › half a thought" in text
    assert model.handed_out() == ["n1", "n3"] and not (world.root / "local").exists()
