"""Fixtures: a scripted model, and a private home and project for the real programs."""

import pytest

from harness.model import Model
from harness.world import World


@pytest.fixture
def model():
    with Model() as server:
        yield server
    assert server.violations == []


@pytest.fixture
def world(model, tmp_path):
    with World(tmp_path, model.url) as place:
        yield place
