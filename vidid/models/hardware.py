"""The cores, memory and GPUs that this process may use."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    """For each network. 0 lets the runtime count physical cores, which is right unless we are confined to a few."""
    if (given := os.environ.get("VIDID_THREADS", "")).isdecimal():
        return int(given)
    return usable_cores() if usable_cores() < (os.cpu_count() or 0) else 0


def working_cores() -> int:
    """Those that a network runs on."""
    return threads() or psutil.cpu_count(logical=False) or usable_cores()


def threads_for_small() -> int:
    """A small language model gains little from more, and runs beside a vision tower."""
    return min(4, max(1, (threads() or usable_cores()) // 2))


def memory_share() -> float:
    """Of the device's memory, what this process may count on."""
    try:
        return min(1.0, max(0.0, float(os.environ.get("VIDID_MEMORY_SHARE", 1))))
    except ValueError:
        return 1.0


def memory(device: str) -> float:
    """Our share of it, in bytes. It goes by the total, which is the same from one run to the next."""
    return memory_share() * (_gpu_memory() if device == "cuda" else _main_memory())


def _main_memory() -> int:
    limits = [psutil.virtual_memory().total]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # it may say "max"
            limits.append(int(Path(path).read_text()))
    return min(limits)


def _gpu_memory() -> int:
    driver, card, total = ctypes.CDLL(DRIVER), ctypes.c_int(), ctypes.c_size_t()
    if not (driver.cuInit(0) or driver.cuDeviceGet(ctypes.byref(card), 0)):
        driver.cuDeviceTotalMem_v2(ctypes.byref(total), card)
    return total.value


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
