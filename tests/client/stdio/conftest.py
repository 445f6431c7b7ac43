import subprocess
import sys
from contextlib import ExitStack

import pytest

from support.programs import running
from taquin.client.stdio._framing import frame, read_messages


class Editor:
    """The other end of `taquin stdio`. `heard` keeps what came on the way to a reply."""

    def __init__(self, process):
        self.process, self.messages, self.heard = process, read_messages(process.stdout), []

    def send(self, *messages):
        self.process.stdin.write(b"".join(each if isinstance(each, bytes) else frame(each) for each in messages))
        self.process.stdin.flush()

    def next(self, method):
        """The next message of that method, or with None the next reply."""
        while (message := next(self.messages)).get("method") != method:
            self.heard.append(message)
        return message

    def reply(self):
        return self.next(None)

    def ask(self, message):
        self.send(message)
        return self.reply()

    def request(self, method, **params):
        return self.ask({"id": method, "method": method, "params": params})["result"]


@pytest.fixture
def start_editor():
    with ExitStack() as stack:

        def start(daemon, **address):
            code = (
                "import functools, sys, taquin.client.stdio as stdio;"
                f"stdio.Address = functools.partial(stdio.Address, **{address!r});"
                f"sys.exit(stdio.main({daemon.endpoint!r}))"
            )
            command = [sys.executable, "-P", "-c", code]
            return Editor(stack.enter_context(running(command, daemon.env, stdin=subprocess.PIPE)))

        yield start


@pytest.fixture
def editor(start_editor, daemon):
    return start_editor(daemon)
