"""What differs between operating systems, for sockets, for starting a daemon and for the terminal."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from socket import socket
    from subprocess import Popen


def socket_pair() -> "tuple[socket, socket]":
    import socket

    ends = socket.socketpair()
    for end in ends if sys.platform == "win32" else ():  # there it is TCP, which holds small messages back
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return ends


if sys.platform == "win32":
    import msvcrt
    import time

    # A venv's python.exe only launches the real one, and holds its pipes open. multiprocessing passes it over likewise.
    PYTHON: str = getattr(sys, "_base_executable", sys.executable)
    PYTHON_ENV = {"__PYVENV_LAUNCHER__": sys.executable} if sys.executable != PYTHON else {}
    END_OF_INPUT = "Ctrl-Z and Enter"
    LOOPBACK_OPTIONS = {"connect_timeout": 250}  # milliseconds: Windows tries a closed port for two seconds
    _ESCAPE_SEQUENCES = 4  # a console's mode
    _ARROWS = {"H": "\x1b[A", "P": "\x1b[B", "M": "\x1b[C", "K": "\x1b[D"}

    def detached_python(arguments: Sequence[str], env: dict[str, str], **options: Any) -> "Popen[bytes]":
        import subprocess

        command, env = [PYTHON, *arguments], env | PYTHON_ENV
        flags = subprocess.CREATE_NO_WINDOW  # a hidden console, without which each worker would open its own
        try:  # a game may end all that is in its job object, and other clients share this daemon
            return subprocess.Popen(
                command, env=env, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB, **options
            )
        except PermissionError:  # the job lets nothing leave
            return subprocess.Popen(command, env=env, creationflags=flags, **options)

    def prepare_output(stream: Any) -> None:
        """A pipe would get the ANSI code page, which lacks most letters and which no command reads back."""
        stream.reconfigure(encoding="utf-8", errors="replace")
        if (mode := _console_mode(stream)) is not None:
            import ctypes

            ctypes.windll.kernel32.SetConsoleMode(_handle(stream), mode | _ESCAPE_SEQUENCES)

    def is_terminal(stream: TextIO) -> bool:
        return _console_mode(stream) is not None

    def is_broken_pipe(error: BaseException) -> bool:
        import errno

        is_from_a_write = isinstance(error, OSError) and error.filename is None and error.winerror is None
        return isinstance(error, BrokenPipeError) or (is_from_a_write and error.args[:1] == (errno.EINVAL,))

    @contextmanager
    def unbuffered_keys() -> Iterator[None]:
        yield

    def read_keys(seconds: float) -> str:
        give_up, typed = time.perf_counter() + seconds, ""
        while not msvcrt.kbhit() and time.perf_counter() < give_up:
            time.sleep(0.01)
        while msvcrt.kbhit():
            key = msvcrt.getch()  # `kbhit` does not see the second half of an arrow that `getwch` keeps
            is_special = key in b"\0\xe0" and msvcrt.kbhit()
            typed += _ARROWS.get(msvcrt.getch().decode("latin-1"), "") if is_special else key.decode("latin-1")
        return typed.replace("\r", "\n").replace("\x1a", "\x04").replace("\x03", "\x04")

    def _console_mode(stream: TextIO) -> int | None:
        if not stream.isatty():  # which NUL passes too
            return None
        import ctypes

        mode = ctypes.c_ulong()
        return mode.value if ctypes.windll.kernel32.GetConsoleMode(_handle(stream), ctypes.byref(mode)) else None

    def _handle(stream: TextIO) -> object:
        import ctypes

        return ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))

else:
    PYTHON = sys.executable
    PYTHON_ENV: dict[str, str] = {}
    END_OF_INPUT = "Ctrl-D"
    LOOPBACK_OPTIONS: dict[str, int] = {}

    def detached_python(arguments: Sequence[str], env: dict[str, str], **options: Any) -> "Popen[bytes]":
        """This Python, in a process that outlives its parent and its terminal."""
        import subprocess

        return subprocess.Popen([sys.executable, *arguments], env=env, start_new_session=True, **options)

    def prepare_output(stream: Any) -> None:
        stream.reconfigure(errors="replace")  # a title may have letters that the terminal lacks

    def is_terminal(stream: TextIO) -> bool:
        return stream.isatty()

    def is_broken_pipe(error: BaseException) -> bool:
        return isinstance(error, BrokenPipeError)

    @contextmanager
    def unbuffered_keys() -> Iterator[None]:
        """Keys arrive as they are typed, and are not shown."""
        import termios
        import tty

        settings = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin)
            yield
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, settings)

    def read_keys(seconds: float) -> str:
        """What is typed within this time, with arrows as escape sequences and Ctrl-D for the end of the input."""
        import select

        if not select.select([sys.stdin], [], [], seconds)[0]:
            return ""
        return os.read(sys.stdin.fileno(), 4096).decode(errors="ignore") or "\x04"
