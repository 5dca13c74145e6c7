"""Sets up this process for a job, and describes where the job runs."""

import ctypes
import functools
import mmap
import os
import platform
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import torch

from doubleq.mujoco_log import route_mujoco_warnings
from doubleq.networks.precision import precision_name
from doubleq.networks.tensor_function import can_compile
from doubleq.settings import AgentSettings

PACKAGES = ("doubleq", "torch", "numpy", "gymnasium", "ale-py", "mujoco")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_BLOCK_BYTES, _HUGE_BLOCKS = 2**24, 32


def prepare_process() -> None:
    """One thread a job: Snakemake fills the cores, and sums always add up in the same order."""
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    route_mujoco_warnings()
    _stop_mujoco_profiler()
    # The same for a GPU's convolutions and products, which also must not round fp32 to fewer bits.
    torch.backends.cudnn.deterministic = True
    torch.backends.cudnn.allow_tf32 = False
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    if platform.libc_ver()[0] == "glibc":
        _prepare_heap()


@functools.cache
def _prepare_heap() -> None:
    libc = ctypes.CDLL(None)
    libc.malloc.restype = libc.sbrk.restype = ctypes.c_void_p
    # By default glibc hands each update's buffers back to the system, then faults them in again.
    libc.mallopt(_M_TRIM_THRESHOLD, 2**30)
    libc.mallopt(_M_MMAP_THRESHOLD, 2 * _BLOCK_BYTES)
    # Weights stream faster from huge pages, so the heap grows now and asks for them. Unused, they are free.
    start = libc.sbrk(ctypes.c_long(0)) // mmap.PAGESIZE * mmap.PAGESIZE
    for block in [libc.malloc(ctypes.c_size_t(_BLOCK_BYTES)) for _ in range(_HUGE_BLOCKS)]:
        libc.free(ctypes.c_void_p(block))
    size = libc.sbrk(ctypes.c_long(0)) - start
    libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), mmap.MADV_HUGEPAGE)


def _stop_mujoco_profiler() -> None:
    """Its clock takes a quarter of a physics step, and `set_mjcb_time(None)` only restores that clock."""
    from mujoco import _functions

    ctypes.c_void_p.in_dll(ctypes.CDLL(_functions.__file__), "mjcb_time").value = None


def describe_machine(settings: AgentSettings, device: torch.device) -> dict[str, Any]:
    return {
        "commit": _commit(),
        "versions": {"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
        "processor": torch.cpu.get_capabilities().get("cpu_name", platform.machine()),
        # Virtual machines give generations of a processor one name, though their sums round differently.
        "instruction_set": torch.backends.cpu.get_cpu_capability(),
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu",
        "precision": precision_name(settings, device),
        "compiled": settings.compile and can_compile(device),
        "threads": torch.get_num_threads(),
    }


def _commit() -> str | None:
    """Ends in `-dirty` if the checkout has edits. None if this code is not in a checkout."""
    checkout = Path(__file__).parents[3]
    command = ["git", "--git-dir=.git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(
            command, cwd=checkout, capture_output=True, text=True, check=True
        ).stdout.strip()
    except OSError, subprocess.CalledProcessError:
        return None
