"""Where a run trains."""

import secrets

import torch

from doubleq.errors import DoubleqError

CPU = torch.device("cpu")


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
