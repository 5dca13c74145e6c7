"""The number format of hidden layers. Weights, outputs, targets and losses are always fp32."""

import torch

from doubleq.networks.devices import CPU
from doubleq.settings import AgentSettings


def precision_name(settings: AgentSettings, device: torch.device = CPU) -> str:
    """`auto` is bf16 only where the processor computes in it; emulated, it is slower than fp32.

    On a GPU it is fp32, as networks this small wait on launches there and not on arithmetic.
    """
    if settings.precision != "auto":
        return settings.precision
    capabilities = torch.cpu.get_capabilities()
    native = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    return "bf16" if native and device == CPU else "fp32"


def hidden_dtype(settings: AgentSettings) -> torch.dtype:
    return torch.bfloat16 if precision_name(settings) == "bf16" else torch.float32
