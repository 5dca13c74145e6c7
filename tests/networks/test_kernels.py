import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.utils.flop_counter import FlopCounterMode

from doubleq.networks.compiler import trace
from doubleq.networks.kernels import on_quickest_library
from doubleq.networks.recording import Recording

sides = st.sampled_from([1, 3, 8, 17, 40])


def products_in(graph):
    return len(graph.graph.find_nodes(op="call_function", target=torch.ops.aten.mm.default))


@settings(max_examples=15)
@given(sides, sides, sides, st.sampled_from([torch.float32, torch.bfloat16]))
def test_a_thin_product_becomes_a_loop_with_the_same_value(rows, inner, columns, dtype):
    # Small whole numbers, whose sums either format holds exactly.
    generator = torch.Generator().manual_seed(0)
    a = torch.randint(-2, 3, (rows, inner), generator=generator).to(dtype)
    b = torch.randint(-2, 3, (columns, inner), generator=generator).to(dtype)
    graph = trace(lambda: (a @ b.T,), [a, b])
    assert products_in(graph) == (min(rows, inner, columns) > 8)
    torch.testing.assert_close(graph(a, b)[0], a @ b.T, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("capability", "scale", "widened"), [("AVX2", 1 / 255, True), ("AVX2", 3, False), ("AVX512", 0.5, False)]
)
def test_bytes_are_widened_only_where_the_value_stays_the_same(monkeypatch, capability, scale, widened):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: capability)
    every_byte = torch.arange(256, dtype=torch.uint8)
    graph = trace(lambda: (every_byte * scale,), [every_byte])
    assert ("int16" in graph.code) == widened
    torch.testing.assert_close(graph(every_byte)[0], every_byte * scale, rtol=0, atol=0)


@pytest.mark.parametrize(("other_use", "columns"), [(None, 3), ("sum", 20), ("term", 20)])
def test_only_the_used_columns_of_a_product_are_worked_out(other_use, columns):
    a, b = torch.randn(2, 20, 20, generator=torch.Generator().manual_seed(0))

    def function():
        whole = (a @ b).double() + b @ a
        if other_use == "term":
            whole = whole + a
        return (whole[:, 17:] + (whole.sum() if other_use == "sum" else 0),)

    graph = trace(function, [a, b])
    with FlopCounterMode(display=False) as counter:
        (result,) = graph(a, b)
    assert counter.get_total_flops() == 2 * (2 * 20 * 20 * columns)
    torch.testing.assert_close(result, function()[0], atol=1e-5, rtol=0)


def test_the_quickest_library_keeps_single_precision_and_leaves_torch_as_it_was():
    a, b = torch.randn(2, 256, 256, generator=torch.Generator().manual_seed(0))
    before = torch.backends.mkldnn.matmul.fp32_precision
    (product,) = on_quickest_library(lambda: [a @ b])()
    assert torch.backends.mkldnn.matmul.fp32_precision == before
    exact = a.double() @ b.double()
    assert (product - exact).abs().max() < 1e-3
    assert (a.bfloat16().double() @ b.bfloat16().double() - exact).abs().max() > 0.1


def steps_of(function, a, b):
    return Recording(lambda: function(a, b), [a, b]).steps


@pytest.mark.parametrize(
    "other",
    [
        lambda a, b: ((a - b) * 3 + a,),
        lambda a, b: ((a - b) * 2 + b,),
        lambda a, b: ((a + b) * 2 + a,),
        lambda a, b: (torch.sub(a, b, alpha=2) * 2 + a,),
        lambda a, b: (((a - b) * 2 + a, a)[1],),
    ],
)
def test_a_recording_tells_functions_apart_but_not_values(other):
    def function(a, b):
        return ((a - b) * 2 + a,)

    a, b = torch.ones(3), torch.zeros(3)
    steps = steps_of(function, a, b)
    assert steps == steps_of(function, a + 1, b + 5)
    assert steps != steps_of(other, a, b)
    assert steps != steps_of(function, a, b.double())
    assert steps != steps_of(function, a, torch.zeros(6)[::2])


def test_a_recording_finds_the_tensors_in_use_and_leaves_them_unchanged():
    changed, idle, read = torch.ones(2), torch.ones(2), torch.ones(2)
    recording = Recording(lambda: (changed.add_(read),), [read, idle, changed])
    assert list(map(id, recording.used)) == [id(changed), id(read)]
    assert changed.tolist() == [1, 1]
