"""Steers compiled code to the processor's quickest kernels. The maths stays the same."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

aten = torch.ops.aten

# In multiply-adds. oneDNN takes as long to set up a call as a plain loop takes over a small product.
SMALL_PRODUCT, LARGE_PRODUCT = 2**20, 2**22
THIN_SIDE = 8
# Acting has few rows, and runs between simulators, which push a library's code out of the cache.
ACTING_ROWS, ACTING_PRODUCT = 16, 2**16


def stored(x: Tensor) -> Tensor:
    """Makes the compiler work `x` out once, into memory, rather than again inside each loop that reads it."""
    x = x.contiguous()
    return x.as_strided(x.shape, x.stride())


def _thin_product(a: Tensor, b: Tensor) -> Any:
    """As a plain loop, such a product fuses with the activation, noise or conversion beside it."""
    sides = (*a.shape, b.shape[1])
    thin = min(sides) == 1 or (min(sides) <= THIN_SIDE and math.prod(sides) <= SMALL_PRODUCT)
    acting = len(a) <= ACTING_ROWS and math.prod(sides) <= ACTING_PRODUCT
    if not ((thin or acting) and a.dtype in (torch.float32, torch.bfloat16)):
        return NotImplemented
    return (a.float()[:, :, None] * b.float()).sum(1).to(a.dtype)


def _scaled_bytes(x: Any, scale: Any) -> Any:
    """On AVX2 the compiler's vector code stalls on each load of bytes. It leaves int16 to a plain loop."""
    of_bytes = isinstance(x, Tensor) and x.is_cpu and x.dtype == torch.uint8
    if not (of_bytes and isinstance(scale, float) and torch.backends.cpu.get_cpu_capability() == "AVX2"):
        return NotImplemented
    return x.to(torch.int16) * scale


DECOMPOSITIONS: dict[Any, Callable[..., Any]] = {
    aten.mm.default: _thin_product,
    aten.mul.Tensor: _scaled_bytes,
}


def narrow_products(graph: torch.fx.Graph) -> None:
    """Works out only the columns that are used, as in the critics' gradient for the action alone."""
    graph.eliminate_dead_code()
    for cut in graph.find_nodes(op="call_function", target=aten.slice.Tensor):
        whole, *columns = cut.args
        if columns[:1] == [1] and (products := _summed_products(whole, whole.meta["val"].shape)):
            for product in products:
                with graph.inserting_before(product):
                    product.update_arg(1, graph.call_function(cut.target, (product.args[1], *columns)))
            cut.replace_all_uses_with(whole)
            graph.erase_node(cut)


def _summed_products(node: Any, shape: torch.Size) -> list[torch.fx.Node]:
    """The products that `node` adds up. Empty if it has any other term, or if anything else reads one."""
    if not isinstance(node, torch.fx.Node) or len(node.users) != 1:
        return []
    if node.target is aten.mm.default:
        return [node] if node.meta["val"].shape == shape else []
    if node.target not in (aten.add.Tensor, aten._to_copy.default) or len(set(node.args)) < len(node.args):
        return []
    terms = [_summed_products(term, shape) for term in node.args]
    return [product for term in terms for product in term] if all(terms) else []


def merge_repeats(graph: torch.fx.Graph) -> None:
    """Computes equal expressions once, such as the frames that both networks of Double DQN read."""
    seen: dict[str, torch.fx.Node] = {}
    for node in list(graph.nodes):
        if node.op == "call_function" and node.all_input_nodes and not node.is_impure():
            first = seen.setdefault(repr((node.target, node.args, node.kwargs)), node)
            if first is not node:
                node.replace_all_uses_with(first)
                graph.erase_node(node)


def is_large_fp32_product(operation: Any, operands: Sequence[Any]) -> bool:
    if operation is not aten.mm.default:
        return False
    a, b = operands
    return a.dtype == torch.float32 and a.numel() * b.shape[1] >= LARGE_PRODUCT


def on_quickest_library(run: Callable[[], list[Tensor]]) -> Callable[[], list[Tensor]]:
    """Sends fp32 products to oneDNN where torch's default, MKL, runs at half speed: on AMD's AVX-512.

    The only switch for that also allows rounding to bf16, which oneDNN does on AMX alone.
    """
    capabilities = torch.cpu.get_capabilities()
    if not capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"):
        return run

    def run_on_onednn() -> list[Tensor]:
        matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
        before, matmul.fp32_precision = matmul.fp32_precision, "bf16"
        try:
            return run()
        finally:
            matmul.fp32_precision = before

    return run_on_onednn
