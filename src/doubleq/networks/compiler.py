"""Turns a tensor function into native code, once for all jobs on a machine."""

import functools
import hashlib
import logging
import os
import subprocess
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from platformdirs import user_cache_path
from torch import Tensor

from doubleq.errors import DoubleqError
from doubleq.files import locked
from doubleq.networks import kernels
from doubleq.networks.recording import Recording, restoring

log = logging.getLogger(__name__)

# How long each function took to get ready, which an estimate of the time left must not count.
seconds_spent: list[float] = []


@functools.cache
def compiler_version() -> str | None:
    """None if there is no working C++ compiler."""
    try:
        command = [os.environ.get("CXX", "g++"), "--version"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except OSError, subprocess.CalledProcessError:
        return None


def compile_function(
    function: Callable[[], Sequence[Tensor]], tensors: Sequence[Tensor], name: str
) -> Callable[[], list[Tensor]]:
    """`function` as native code that reads and changes `tensors` in place, as `function` itself does.

    Compiling ahead of time skips the guards of `torch.compile`, which cost more than a small network.
    """
    start = time.monotonic()
    recording = Recording(function, tensors)
    used = [tensor.detach() for tensor in recording.used]
    machine = (torch.__version__, torch.get_num_threads(), sorted(torch.cpu.get_capabilities().items()))
    passes = [Path(file).read_bytes() for file in (__file__, kernels.__file__)]
    key = hashlib.sha256(repr((recording.steps, machine, compiler_version(), passes)).encode()).hexdigest()
    package = user_cache_path("doubleq") / key[:32] / "function.pt2"
    with locked(package.parent, wait=True):
        if not package.exists():
            recording.check_repeats()
            log.info("compiling %s, once for this machine", name)
            _build(trace(function, recording.used), used, package)
            log.info("compiled in %.0f s", time.monotonic() - start)
    # The public loader imports all of Inductor, which takes seconds, and then calls this one.
    loader = torch._C._aoti.AOTIModelPackageLoader(str(package), "model", True, 1, -1)
    seconds_spent.append(time.monotonic() - start)
    run = functools.partial(loader.run, used)
    return kernels.on_quickest_library(run) if recording.has_large_fp32_product else run


def trace(function: Callable[[], Sequence[Tensor]], tensors: Sequence[Tensor]) -> torch.fx.GraphModule:
    """The graph of one call, backward pass included. It takes `tensors`, which are left unchanged."""
    from torch.fx.experimental.proxy_tensor import make_fx

    with restoring(tensors):
        graph = make_fx(lambda *_: tuple(function()), kernels.DECOMPOSITIONS)(*tensors)
    if graph.graph.find_nodes(op="get_attr"):
        raise TypeError(
            "a compiled function would freeze a tensor that is not a parameter, buffer or argument"
        )
    kernels.narrow_products(graph.graph)
    graph.graph.set_codegen(torch.fx.graph.CodeGen())
    graph.recompile()
    return graph


def _build(graph: torch.fx.GraphModule, inputs: Sequence[Tensor], package: Path) -> None:
    partial = package.with_name("partial.pt2")
    options = {
        "post_grad_custom_pre_pass": kernels.merge_repeats,
        # Its patterns would hand the bias to the product, which then costs a pass over the outputs.
        "pattern_matcher": False,
        "cpp.enable_floating_point_contract_flag": "fast",
        "cpp.use_decompose_tanh": True,
        # Skips slow trial builds, whose cut-off files would turn vector code off after a kill.
        "cpp.vec_isa_ok": True,
    }
    with warnings.catch_warnings(action="ignore"):
        program = torch.export.export(graph, tuple(tensor.clone() for tensor in inputs))
        try:
            torch._inductor.aoti_compile_and_package(
                program, package_path=str(partial), inductor_configs=options
            )
        except torch._inductor.exc.InductorError as error:
            details = package.with_name("error.log")
            details.write_text(str(error))
            raise DoubleqError(
                f"compiling failed (see {details}); the setting compile=false avoids it"
            ) from error
    partial.replace(package)
