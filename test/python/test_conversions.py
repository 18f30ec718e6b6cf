"""Any layout converts to any other, and a plan's price is what the lowering emits."""

import math
import random

import pytest
import torch
from support import check, uniform

import fhelium
from fhelium import Secret, native, rotom
from fhelium.compile.evaluator import Evaluator
from fhelium.mlir import ir


def draw_layout(rng, shape, n):
    """Any valid layout: axes cut anywhere, pieces in any order, replication, gaps and both kinds of roll."""
    while True:
        pieces = []
        for axis, size in enumerate(shape):
            stride = 1
            while stride < size:
                extent = rng.choice([2, 2, 4, 8, math.ceil(size / stride)])
                pieces.append((axis, extent, stride))
                stride *= extent
        pieces += [("R", 2, 1)] * (rng.random() < 0.2)
        rng.shuffle(pieces)
        outer, inner, room = [], [], n
        for piece in pieces:
            fits = room % piece[1] == 0 and piece[2].bit_count() == 1 and rng.random() < 0.85
            (inner if fits else outer).append(piece)
            room //= piece[1] if fits else 1
        while room > 1:
            extent = rng.choice([2, room])
            inner.insert(rng.choice([0, rng.randint(0, len(inner))]), (rng.choice("RG"), extent, 1))
            room //= extent
        names = [*range(len(outer + inner)), *(f"axis {axis}" for axis in range(len(shape)))]
        rolls = ", ".join(
            f"({rng.choice(names)}, {rng.choice(names)})" for _ in range(rng.choice([0, 0, 1, 2]))
        )
        groups = [
            ", ".join("[{}:{}:{}]".format(*piece) for piece in group) for group in (outer, inner) if group
        ]
        text = f"#rotom.layout<n = {n}, rolls = [{rolls}], dims = [{' | '.join(groups)}]>"
        try:
            if len(rotom.pack(torch.zeros(shape), text)) <= max(64, 4 * math.prod(shape)):
                return text
        except fhelium.FheliumError:
            pass


def draw_shape(rng):
    return [rng.choice([1, 2, 3, 4, 5, 8]) for _ in range(rng.randint(1, 3))]


def spell(shape, layout):
    return f"tensor<{''.join(f'{size}x' for size in shape)}f64, {layout}>"


def run_packed(body, source, result, packed):
    """Lowers a function from `%x` to `%y`, and runs it on clear slots."""
    text = f"func.func @main(%x: {source}) -> {result} {{ {body}\nreturn %y : {result} }}"
    module = ir.Module.parse(text, native.create_context()).operation
    native.run_pipeline(module, "fhelium-to-fhe", insecure=True)
    (slots,) = Evaluator({}).run(native.entry_of(module), [packed[None]])
    return slots[0], native.fields(module.attributes["fhe.statistics"])


def convert(shape, first, second):
    x, source, result = uniform(*shape), spell(shape, first), spell(shape, second)
    slots, emitted = run_packed(
        f"%y = rotom.convert_layout %x : {source} -> {result}", source, result, rotom.pack(x, first)
    )
    assert torch.equal(slots, rotom.pack(x, second))
    cost = rotom.estimate_conversion_cost(first, second, shape)
    assert (cost.rotations, cost.masks, cost.levels) == tuple(
        emitted[k] for k in ("rotations", "ct_pt_multiplies", "depth")
    )
    return cost


@pytest.mark.parametrize("seed", range(200))
def test_random_pair(seed):
    rng = random.Random(seed)
    shape, n = draw_shape(rng), rng.choice([4, 16, 64, 256])
    convert(shape, draw_layout(rng, shape, n), draw_layout(rng, shape, n))


@pytest.mark.parametrize("seed", range(200))
def test_random_sums_and_their_leftovers(seed):
    """The second map reads what the first left in its gaps, unless the lowering masks it."""
    rng = random.Random(seed)
    shape, n = [rng.choice([2, 3, 4, 8]) for _ in range(3)], rng.choice([16, 64, 256])
    layouts = [draw_layout(rng, shape[:rank], n) for rank in (3, 2, 1)]
    a, b, c = (spell(shape[: 3 - i], layout) for i, layout in enumerate(layouts))
    body = f"""%0 = rotom.linear %x at affine_map<(i, j, k) -> (i, j, k)> over [{shape[2]}] : {a} -> {b}
        %y = rotom.linear %0 at affine_map<(i, j) -> (i, j)> over [{shape[1]}] : {b} -> {c}"""
    x = uniform(*shape)
    slots, _ = run_packed(body, a, c, rotom.pack(x, layouts[0]))
    assert torch.allclose(slots, rotom.pack(x.sum((1, 2)), layouts[2]), atol=1e-12)


@pytest.mark.parametrize("seed", range(30))
def test_product_of_secrets_in_random_layouts(seed):
    rng = random.Random(seed)
    (i, j, k), n = (rng.randint(1, 9) for _ in range(3)), rng.choice([8, 64])
    lhs, rhs, result = (draw_layout(rng, shape, n) for shape in ((i, k), (k, j), (i, j)))
    compilation = check(
        lambda a, b: fhelium.pin(a @ b, result),
        Secret(uniform(i, k), layout=lhs),
        Secret(uniform(k, j), layout=rhs),
        encrypted=seed % 5 == 0,
    )
    assert compilation.signature.outputs[0].layout == str(rotom.parse_layout(result))


def layout(n, dims, rolls=""):
    return f"#rotom.layout<n = {n}, rolls = [{rolls}], dims = [{dims}]>"


def test_fill_is_doublings_and_not_steps():
    cost = convert([4], layout(256, "[0:4], [G:64]"), layout(256, "[0:4], [R:64]"))
    assert (cost.steps, cost.fills, cost.masks) == (1, 6, 0)


def test_existing_replication_only_widens_a_step():
    cost = convert([4, 4], layout(256, "[0:4], [1:4], [R:16]"), layout(256, "[1:4], [0:4], [R:16]"))
    assert (cost.steps, cost.fills) == (7, 0)


def test_resplit_with_an_added_roll():
    cost = convert(
        [16, 16], layout(16, "[0:16] | [1:16]"), layout(16, "[1:4:4], [1:4:1] | [0:16]", "(axis 1, 2)")
    )
    assert cost.steps == 256


def test_many_steps_go_in_stages():
    bits = [f"[0:2:{1 << bit}]" for bit in range(12)]
    cost = convert([4096], layout(4096, "[0:4096]"), layout(4096, ", ".join(bits)))
    assert cost.levels > 1
    assert cost.steps < 3**6 / 2


def test_unlowerable():
    assert rotom.estimate_conversion_cost(layout(4, "[0:4]"), layout(8, "[R:2], [0:4]"), [4]) is None
