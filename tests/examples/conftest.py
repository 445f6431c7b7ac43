import pytest

from support.programs import with_taquin_command


@pytest.fixture
def env(daemon):
    """For a program that runs `taquin`, and should reach the tests' daemon."""
    return with_taquin_command(daemon.env)
