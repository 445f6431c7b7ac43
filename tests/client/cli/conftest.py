import pytest

from support.commands import Finished
from taquin.client.cli import main


@pytest.fixture
def taquin(daemon, capsys, monkeypatch):
    """The command in this process, which saves starting Python, against the shared daemon."""
    for name in "TAQUIN_ENDPOINT", "TAQUIN_CACHE_DIR", "XDG_RUNTIME_DIR":
        monkeypatch.setenv(name, daemon.env[name])

    def call(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as end:
            status = end.code
        return Finished(status, *capsys.readouterr())

    return call
