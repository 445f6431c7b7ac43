"""What differs between operating systems, for files and their limits."""

import os
import stat
import sys
from contextlib import suppress

if sys.platform == "win32":
    HAS_UNIX_SOCKETS = False  # few of ZeroMQ's builds for Windows have them
    _READ, _WRITE = 0x8000_0000, 0x4000_0000
    _SHARE_READ, _SHARE_ALL = 1, 7
    _CREATE_NEW, _OPEN_EXISTING = 1, 3

    def runtime_dir() -> str:
        root = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("LOCALAPPDATA")
        return os.path.abspath(os.path.join(root or os.path.expanduser("~/AppData/Local"), "taquin", "run"))

    def is_private_dir(status: os.stat_result) -> bool:
        """Each secret there has its own access list."""
        return True

    def create_private(path: str, flags: int = 0) -> int:
        """An `opener` for a new file that only this user can read. Nobody else can write it while it is open."""
        return _create_file(path, _WRITE, _SHARE_READ, _CREATE_NEW, f"D:P(A;;FA;;;{_user_sid()})")

    def open_movable(path: str, flags: int) -> int:
        """An `opener` for reading a file that others may rename meanwhile, even while it is mapped."""
        return _create_file(path, _READ, _SHARE_ALL, _OPEN_EXISTING)

    def allow_descriptors(count: int) -> None:
        """Sockets have no such limit."""

    def _create_file(path: str, access: int, sharing: int, disposition: int, access_list: str | None = None) -> int:
        import ctypes
        import msvcrt
        from ctypes import byref
        from ctypes.wintypes import BOOL, DWORD, HANDLE, LPVOID

        class SecurityAttributes(ctypes.Structure):
            _fields_ = (("size", DWORD), ("descriptor", LPVOID), ("is_inherited", BOOL))

        kernel, descriptor = ctypes.WinDLL("kernel32", use_last_error=True), LPVOID()
        if access_list:
            convert = ctypes.windll.advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW
            if not convert(access_list, 1, byref(descriptor), None):
                raise ctypes.WinError()
        security = SecurityAttributes(ctypes.sizeof(SecurityAttributes), descriptor, False)
        kernel.CreateFileW.restype = HANDLE
        handle = kernel.CreateFileW(os.fspath(path), DWORD(access), sharing, byref(security), disposition, 0, None)
        code = ctypes.get_last_error()
        kernel.LocalFree(descriptor)
        if handle == HANDLE(-1).value:
            raise OSError(None, ctypes.FormatError(code), os.fspath(path), code)
        return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)

    def _user_sid() -> str:
        """Not the file's owner, which for an elevated process is the group of administrators."""
        import ctypes
        from ctypes import byref
        from ctypes.wintypes import DWORD, HANDLE, LPVOID, LPWSTR

        security, own_token, token_user = ctypes.windll.advapi32, HANDLE(-4), 1
        user, text = (LPVOID * 32)(), LPWSTR()
        if not (
            security.GetTokenInformation(own_token, token_user, user, ctypes.sizeof(user), byref(DWORD()))
            and security.ConvertSidToStringSidW(LPVOID(user[0]), byref(text))
        ):
            raise ctypes.WinError()
        sid = str(text.value)
        ctypes.windll.kernel32.LocalFree(text)
        return sid

else:
    HAS_UNIX_SOCKETS = True
    open_movable = os.open

    def runtime_dir() -> str:
        """Holds the default socket, and the logs of daemons that run in the background."""
        # TMPDIR is passed over. On macOS it takes half of the 104 bytes that a socket's path may have.
        return os.path.join(os.environ.get("XDG_RUNTIME_DIR") or "/tmp", f"taquin-{os.getuid()}")

    def is_private_dir(status: os.stat_result) -> bool:
        return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077

    def create_private(path: str, flags: int = 0) -> int:
        return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)

    def allow_descriptors(count: int) -> None:
        """Raise the limit on open files towards `count`. On macOS it starts at 256."""
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = count if hard == resource.RLIM_INFINITY else min(count, hard)
        while wanted > soft >= 0:  # macOS reports no hard limit, and yet has one
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                return
            wanted //= 2
