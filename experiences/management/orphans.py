"""Makes the operating system stop the children of a killed `serve`, which would otherwise keep its port."""

import ctypes
import functools
import signal
import struct
import sys
from collections.abc import Callable

PR_SET_PDEATHSIG = 1
JOB_EXTENDED_LIMITS, KILL_ON_JOB_CLOSE = 9, 0x2000


@functools.cache
def prevent() -> Callable[[], object] | None:
    """Returns what each child must run first, if anything. macOS has no way to do this."""
    if sys.platform == "linux":
        prctl = ctypes.CDLL(None).prctl
        return lambda: prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM))
    if sys.platform == "win32":
        # Children inherit the job. Its one handle is closed when this process ends, however it ends.
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        # A 64-bit JOBOBJECT_EXTENDED_LIMIT_INFORMATION with only its LimitFlags set.
        limits = struct.pack("16xI124x", KILL_ON_JOB_CLOSE)
        kernel.SetInformationJobObject(job, JOB_EXTENDED_LIMITS, limits, len(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))
    return None
