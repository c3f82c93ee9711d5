"""The cores and GPUs that this process may use."""

import ctypes
import os
import sys

DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    """For each network. 0 lets the runtime count physical cores, which is right unless we are confined to a few."""
    if (given := os.environ.get("VIDID_THREADS", "")).isdecimal():
        return int(given)
    return usable_cores() if usable_cores() < (os.cpu_count() or 0) else 0


def threads_for_small() -> int:
    """The convolutional networks and the language model gain little from more, and run beside a vision tower."""
    return min(4, max(1, (threads() or usable_cores()) // 2))


def gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them."""
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return [each for each in os.environ["CUDA_VISIBLE_DEVICES"].split(",") if each.strip()]
    try:
        driver, count = ctypes.CDLL(DRIVER), ctypes.c_int()
    except OSError:
        return []
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return [] if failed else list(map(str, range(count.value)))
