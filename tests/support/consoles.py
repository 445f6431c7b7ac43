"""A process whose three streams are a terminal: a pseudo-terminal on Unix, and a pseudoconsole on Windows."""

import os
import subprocess
import sys

import psutil

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import byref, c_size_t, c_ulong, c_void_p

    _kernel = ctypes.windll.kernel32
    _PSEUDOCONSOLE, _EXTENDED_START, _UNICODE_ENVIRONMENT = 0x20016, 0x80000, 0x400
    _SIZE = 40 << 16 | 4000  # so wide because Wine takes escape sequences for text, and would wrap lines inside them
    # The new process would inherit this one's streams, so it hands the console's to the command, as a shell does.
    _SHELL = """
import os, signal, subprocess, sys
signal.signal(signal.SIGINT, lambda *_: None)
screen = os.open("CONOUT$", os.O_RDWR)
sys.exit(subprocess.call(sys.argv[1:], stdin=os.open("CONIN$", os.O_RDWR), stdout=screen, stderr=screen))
"""
    _CTRL_C = """
import ctypes, signal, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
signal.signal(signal.SIGINT, lambda *_: None)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""

    class _StartupInfo(ctypes.Structure):
        _fields_ = (("size", c_ulong), ("unused", c_void_p * 12), ("attributes", c_void_p))

    class Console:
        def __init__(self, command, env):
            (keys, self.keyboard), (self.screen, drawn) = os.pipe(), os.pipe()
            self._console, length = c_void_p(), c_size_t(256)
            ends = (c_void_p(msvcrt.get_osfhandle(end)) for end in (keys, drawn))
            assert not _kernel.CreatePseudoConsole(_SIZE, *ends, 0, byref(self._console))
            os.close(keys), os.close(drawn)

            attributes, started = ctypes.create_string_buffer(length.value), (c_ulong * 6)()
            assert _kernel.InitializeProcThreadAttributeList(attributes, 1, 0, byref(length))
            setting = c_size_t(_PSEUDOCONSOLE), self._console, c_size_t(8)
            assert _kernel.UpdateProcThreadAttribute(attributes, 0, *setting, None, None)
            start = _StartupInfo(size=ctypes.sizeof(_StartupInfo), attributes=ctypes.addressof(attributes))
            line = ctypes.create_unicode_buffer(subprocess.list2cmdline([sys.executable, "-c", _SHELL, *command]))
            variables = ctypes.create_unicode_buffer("".join(f"{name}={value}\0" for name, value in env.items()))
            flags = _EXTENDED_START | _UNICODE_ENVIRONMENT
            assert _kernel.CreateProcessW(None, line, None, None, False, flags, variables, None, byref(start), started)
            self.process = psutil.Process(started[4])

        def interrupt(self):
            subprocess.run([sys.executable, "-c", _CTRL_C, str(self.process.pid)], check=True, capture_output=True)

        def close(self):
            _kernel.ClosePseudoConsole(self._console)
            os.close(self.keyboard)

else:
    import signal

    class Console:
        def __init__(self, command, env):
            self.screen, terminal = os.openpty()
            self.keyboard = self.screen
            self.process = psutil.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env=env)
            os.close(terminal)

        def interrupt(self):
            self.process.send_signal(signal.SIGINT)

        def close(self):
            pass
