"""Where a run trains, and its tensor functions as CUDA graphs."""

import gc
import secrets
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from doubleq.errors import DoubleqError
from doubleq.networks.recording import Recording, restoring

CPU = torch.device("cpu")
WARM_UP_CALLS = 3


def choose_device(name: str) -> torch.device:
    """Of several GPUs, one at random: jobs that start together would all find the same one emptiest."""
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return CPU
    if not torch.cuda.is_available():
        raise DoubleqError("device is cuda, but torch finds no GPU; give device=cpu or device=auto")
    device = torch.device("cuda", secrets.randbelow(torch.cuda.device_count()))
    torch.cuda.set_device(device)
    return device


def has_room(device: torch.device, size: int) -> bool:
    """Leaves half of the free memory, for the updates and for other jobs."""
    return device.type == "cuda" and size <= torch.cuda.mem_get_info(device)[0] // 2


def capture_graph(
    function: Callable[[], Sequence[Tensor]], tensors: Sequence[Tensor]
) -> Callable[[], Sequence[Tensor]]:
    """`function` as a CUDA graph that reads and changes `tensors` in place. Leaves them unchanged.

    Noise and weights are among those tensors, so each replay sees their present values.
    """
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with restoring(tensors):
        # Libraries set up their workspaces on first use, which cannot be captured.
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            Recording(function, tensors).check_repeats()
            for _ in range(WARM_UP_CALLS):
                function()
        torch.cuda.current_stream().wait_stream(stream)
        gc.collect()  # Freeing an earlier agent's graph during the capture would spoil it.
        with torch.cuda.graph(graph, stream=stream):
            outputs = function()

    def replay() -> Sequence[Tensor]:
        graph.replay()
        return outputs

    return replay
