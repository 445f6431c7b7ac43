"""What differs between operating systems, for the tests."""

import asyncio
import os
import socket
import sys
import tempfile

IS_WINDOWS = sys.platform == "win32"

if IS_WINDOWS:
    LOOPS = {"default": asyncio.new_event_loop, "selector": asyncio.SelectorEventLoop}
    SHORT_TEMP = tempfile.gettempdir()
else:
    import uvloop

    LOOPS = {"default": asyncio.new_event_loop, "uvloop": uvloop.new_event_loop}
    SHORT_TEMP = "/tmp"  # pytest's own temporary paths are too long for a socket


def run_on(new_loop, coroutine):
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(coroutine)


def free_tcp_endpoint():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


def is_private(path):
    """Whether only this user may read the file."""
    if not IS_WINDOWS:
        return os.stat(path).st_mode & 0o777 == 0o600
    import ctypes

    from taquin.protocol.system import _user_sid

    security, descriptor, text, access_list = ctypes.windll.advapi32, (ctypes.c_char * 4096)(), ctypes.c_wchar_p(), 4
    assert security.GetFileSecurityW(str(path), access_list, descriptor, 4096, ctypes.byref(ctypes.c_ulong()))
    describe = security.ConvertSecurityDescriptorToStringSecurityDescriptorW
    assert describe(descriptor, 1, access_list, ctypes.byref(text), None)
    admitted = {entry.rstrip(")").split(";")[-1] for entry in text.value.split("(")[1:] if entry.startswith("A;")}
    return admitted - {"SY"} == {_user_sid()}  # Wine adds the system's own account
