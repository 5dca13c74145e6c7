"""Turns a tensor function into fused GPU kernels, and launches them all at once as a CUDA graph."""

import gc
import logging
import time
import warnings
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from doubleq.networks import compiler
from doubleq.networks.recording import Recording, restoring

log = logging.getLogger(__name__)

WARM_UP_CALLS = 3
OPTIONS = {
    # Timing would otherwise choose among kernels that add up in different orders, and runs would not repeat.
    "deterministic": True,
    "compile_threads": 1,
}

Call = Callable[[], Sequence[Tensor]]


def compile_for_gpu(function: Call, tensors: Sequence[Tensor], name: str, upload: Callable[[], None]) -> Call:
    """`upload`, then `function`, which reads and changes `tensors` in place. Its outputs come to the host."""
    start = time.monotonic()
    log.info("compiling %s for the GPU", name)
    fused = _fuse(function, tensors)

    def run() -> Sequence[Tensor]:
        upload()
        return fused()

    replay = _capture(run, tensors)
    compiler.seconds_spent.append(time.monotonic() - start)
    return replay


def _fuse(function: Call, tensors: Sequence[Tensor]) -> Call:
    recording = Recording(function, tensors)
    recording.check_repeats()
    graph = compiler.trace(function, recording.used)
    used = [tensor.detach() for tensor in recording.used]
    with warnings.catch_warnings(action="ignore"):
        fused = torch._inductor.compile(graph, list(used), OPTIONS)
    return lambda: fused(*used)


def _capture(function: Call, tensors: Sequence[Tensor]) -> Call:
    """Leaves `tensors` unchanged. Noise and weights are among them, so each replay sees their new values."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with restoring(tensors):
        # Libraries set up their workspaces on first use, which cannot be captured.
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(WARM_UP_CALLS):
                outputs = function()
        torch.cuda.current_stream().wait_stream(stream)
        results = [torch.empty(output.shape, dtype=output.dtype, pin_memory=True) for output in outputs]
        gc.collect()  # Freeing an earlier agent's graph during the capture would spoil it.
        with torch.cuda.graph(graph, stream=stream):
            for result, output in zip(results, function(), strict=True):
                result.copy_(output, non_blocking=True)
    launching = torch.cuda.current_stream()

    def replay(_held: Call = function) -> Sequence[Tensor]:
        """Holds `function`, as the graph has only the addresses of its kernels and buffers."""
        graph.replay()
        launching.synchronize()
        return [result.clone() for result in results]

    return replay
