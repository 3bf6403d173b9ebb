import pytest


@pytest.fixture
def grey(camera):
    return camera[100:140, 200:260].copy()


@pytest.fixture
def rgb(astronaut):
    return astronaut[100:140, 200:260].copy()
