"""`pack` and `unpack` against examples worked by hand, and against a slot-by-slot model of layouts."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from fhelium import FheliumError, native
from fhelium.mlir import ir
from fhelium.rotom import pack, unpack


class Piece(NamedTuple):
    axis: int | str
    extent: int
    stride: int = 1


class Axis(NamedTuple):
    """A roll argument that names a whole axis. A plain integer is the position of a piece."""

    index: int

    def __str__(self):
        return f"axis {self.index}"


@dataclass(frozen=True)
class Layout:
    ciphertext_pieces: list[Piece]
    slot_pieces: list[Piece]
    rolls: list[tuple[int | Axis, int | Axis]]

    @property
    def n(self):
        return math.prod(piece.extent for piece in self.slot_pieces)

    def __str__(self):
        outer, inner = (
            ", ".join(f"[{axis}:{extent}:{stride}]" for axis, extent, stride in pieces)
            for pieces in (self.ciphertext_pieces, self.slot_pieces)
        )
        rolls = ", ".join(f"({source}, {by})" for source, by in self.rolls)
        return f"#rotom.layout<n = {self.n}, rolls = [{rolls}], dims = [{outer}{' | ' * bool(outer)}{inner}]>"

    def content(self, digits, tensor):
        """What the address with one digit per piece holds."""
        pieces, digits = self.ciphertext_pieces + self.slot_pieces, list(digits)
        shifters = [by for _, by in self.rolls]
        if any(piece.axis == "G" and digits[p] and p not in shifters for p, piece in enumerate(pieces)):
            return 0

        def places(axis):
            """A stride means nothing on an axis's only piece."""
            own = [p for p, piece in enumerate(pieces) if piece.axis == axis]
            return {p: pieces[p].stride if len(own) > 1 else 1 for p in own}

        def index(axis):
            return sum(digits[p] * stride for p, stride in places(axis).items())

        for source, by in reversed(self.rolls):
            shift = index(by.index) if isinstance(by, Axis) else digits[by]
            if isinstance(source, Axis):
                own = places(source.index)
                value = (index(source.index) + shift) % math.prod(pieces[p].extent for p in own)
                for p, stride in own.items():
                    digits[p] = value // stride % pieces[p].extent
            else:
                digits[source] = (digits[source] + shift) % pieces[source].extent
        element = tuple(map(index, range(tensor.dim())))
        inside = all(i < size for i, size in zip(element, tensor.shape, strict=True))
        return tensor[element].item() if inside else 0

    def pack(self, tensor):
        digits = (range(piece.extent) for piece in self.ciphertext_pieces + self.slot_pieces)
        slots = [self.content(address, tensor) for address in itertools.product(*digits)]
        return torch.tensor(slots, dtype=tensor.dtype).reshape(-1, self.n)


@st.composite
def layouts_and_shapes(draw):
    rank = draw(st.integers(0, 3))
    axes = [*range(rank), *range(rank), "R", "G"]

    def draw_pieces(extents, most):
        piece = st.builds(Piece, st.sampled_from(axes), st.sampled_from(extents), st.just(1))
        return [draw(piece) for _ in range(draw(st.integers(0, most)))]

    outer, inner = draw_pieces([2, 3, 4, 5], 2), draw_pieces([2, 4, 1], 4)
    pieces = outer + inner

    # A slot piece needs a stride that is a power of two, so odd extents take an axis's top places.
    arguments, shape = {}, []
    for axis in range(rank):
        own = draw(st.permutations([p for p, piece in enumerate(pieces) if piece.axis == axis]))
        stride = 1
        for p in sorted(own, key=lambda p: pieces[p].extent in (3, 5)):
            pieces[p] = pieces[p]._replace(stride=stride if len(own) > 1 else draw(st.sampled_from([1, 4])))
            stride *= pieces[p].extent
        shape.append(stride - draw(st.integers(0, stride - 1)))
        if len(own) > 1:
            arguments[Axis(axis)] = Piece(axis, stride)
    arguments |= enumerate(pieces)

    allowed = [
        (source, by)
        for (source, a), (by, b) in itertools.product(arguments.items(), repeat=2)
        if a.axis not in ("R", "G", b.axis) and (b.axis != "G" or b.extent <= a.extent)
    ]
    rolls = draw(st.lists(st.sampled_from(allowed), min_size=1, max_size=3)) if allowed else []
    rolls = rolls[: draw(st.sampled_from([3, 3, 3, 0]))]
    for p in range(len(outer)):
        if pieces[p].axis == "G" and p not in [by for _, by in rolls]:
            pieces[p] = pieces[p]._replace(axis="R")
    return Layout(pieces[: len(outer)], pieces[len(outer) :], rolls), shape


def count_up(*shape):
    """1, 2, 3, ... in row-major order, so that 0 marks an empty slot."""
    return torch.arange(1, math.prod(shape) + 1, dtype=torch.float64).reshape(shape)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(layouts_and_shapes())
def test_random_layouts_match_the_model(drawn):
    layout, shape = drawn
    tensor = count_up(*shape)
    expected = layout.pack(tensor)
    assert torch.equal(pack(tensor, str(layout)), expected)
    assert torch.equal(unpack(expected, str(layout), shape), tensor)


# Letters are the elements in row-major order, "." is zero, and a space ends a ciphertext.
EXAMPLES = {
    "row-major": ((2, 4), "n = 8, dims = [[0:2], [1:4]]", "abcdefgh"),
    "column-major": ((2, 4), "n = 8, dims = [[1:4], [0:2]]", "aebfcgdh"),
    "a row to a ciphertext": ((3, 2), "n = 2, dims = [[0:3] | [1:2]]", "ab cd ef"),
    "one slot": ((2,), "n = 1, dims = [[0:2] |]", "a b"),
    "scalar": ((), "n = 4, dims = [[R:2], [G:2]]", "a.a."),
    "padding": ((2, 3), "n = 16, dims = [[0:4], [1:4]]", "abc.def........."),
    "tiled": ((2,), "n = 8, dims = [[R:4], [0:2]]", "abababab"),
    "stretched": ((2,), "n = 8, dims = [[0:2], [R:4]]", "aaaabbbb"),
    "copied ciphertexts": ((2,), "n = 2, dims = [[R:3] | [0:2]]", "ab ab ab"),
    "leading gap": ((2,), "n = 8, dims = [[G:4], [0:2]]", "ab......"),
    "interleaved": ((7,), "n = 4, dims = [[0:2:1] | [0:4:2]]", "aceg bdf."),
    "bit-reversed": ((8,), "n = 8, dims = [[0:2:1], [0:2:2], [0:2:4]]", "aecgbfdh"),
    "stride of an only piece": ((4,), "n = 4, dims = [[0:4:8]]", "abcd"),
    "diagonals": ((3, 4), "n = 4, rolls = [(0, 1)], dims = [[1:4] | [0:4]]", "afk. bgl. chi. dej."),
    "shifted rows": ((3, 4), "n = 4, rolls = [(1, 0)], dims = [[0:3] | [1:4]]", "abcd fghe klij"),
    "odd extent rolled": ((3, 4), "n = 4, rolls = [(0, 1)], dims = [[0:3] | [1:4]]", "afkd ejch ibgl"),
    "rolled by copies": ((4,), "n = 4, rolls = [(1, 0)], dims = [[R:3] | [0:4]]", "abcd bcda cdab"),
    "rolled by a gap": ((4,), "n = 4, rolls = [(1, 0)], dims = [[G:2] | [0:4]]", "abcd bcda"),
    "rolled padding": ((3,), "n = 8, rolls = [(1, 0)], dims = [[R:2], [0:4]]", "abc.bc.a"),
    "no carry": ((4,), "n = 4, rolls = [(2, 0)], dims = [[R:2] | [0:2:2], [0:2:1]]", "abcd badc"),
    "carry": ((4,), "n = 4, rolls = [(axis 0, 0)], dims = [[R:2] | [0:2:2], [0:2:1]]", "abcd bcda"),
    "by an axis": ((2, 4), "n = 4, rolls = [(0, axis 1)], dims = [[0:2] | [1:2:1], [1:2:2]]", "acfh egbd"),
    "two rolls": ((2, 2), "n = 2, rolls = [(0, 1), (1, 0)], dims = [[0:2] | [1:2]]", "ad bc"),
    "the other order": ((2, 2), "n = 2, rolls = [(1, 0), (0, 1)], dims = [[0:2] | [1:2]]", "ac db"),
}


@pytest.mark.parametrize(("shape", "body", "contents"), EXAMPLES.values(), ids=EXAMPLES)
def test_worked_example(shape, body, contents):
    layout, tensor = f"#rotom.layout<{body}>", count_up(*shape)
    expected = [[".abcdefghijkl".index(letter) for letter in row] for row in contents.split()]
    assert pack(tensor, layout).tolist() == expected
    assert torch.equal(unpack(torch.tensor(expected, dtype=tensor.dtype), layout, shape), tensor)


COLUMNS = "#rotom.layout<n = 4, dims = [[1:3] | [R:2], [0:2]]>"


def test_a_layout_may_be_an_attribute():
    layout, tensor = ir.Attribute.parse(COLUMNS, native.create_context()), count_up(2, 3)
    packed = pack(tensor, layout)
    assert packed.tolist() == [[1, 4, 1, 4], [2, 5, 2, 5], [3, 6, 3, 6]]
    assert torch.equal(unpack(packed, layout, tensor.shape), tensor)


@pytest.mark.parametrize("dtype", [torch.float32, torch.int64])
def test_dtype_is_kept_and_strides_do_not_matter(dtype):
    tensor = count_up(3, 2).to(dtype).T
    packed = pack(tensor, COLUMNS)
    assert packed.dtype == dtype
    assert packed.tolist() == [[1, 2, 1, 2], [3, 4, 3, 4], [5, 6, 5, 6]]
    assert unpack(packed, COLUMNS, (2, 3)).dtype == dtype


def test_unpack_ignores_gaps_and_padding():
    packed = torch.tensor([[1, 9, 2, 9, 3, 9, 9, 9]])
    assert unpack(packed, "#rotom.layout<n = 8, dims = [[0:4], [G:2]]>", [3]).tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("layout", "shape", "message"),
    [
        ("", (2, 3), "is not a #rotom.layout"),
        (None, (2, 3), "is not a #rotom.layout"),
        ("#rotom.layout<n = 4", (2, 3), "unbalanced '<'"),
        ("#rotom.layout<n = 4>", (2, 3), "needs both n and dims"),
        ("#rotom.layout<n = 8, dims = [[0:4]]>", (4,), "fill 4 of 8 slots"),
        ("#rotom.layout<n = 4, dims = [[0:2], [G:2] | [1:4]]>", (2, 4), "gap among the ciphertext pieces"),
        ("#rotom.dim<[0:4:1]>", (4,), "is not a #rotom.layout"),
        ("42", (4,), "is not a #rotom.layout"),
        (COLUMNS, (2, 4), "holds 3 of the 4 elements of axis 1"),
        (COLUMNS, (2, 3, 2), "holds 1 of the 2 elements of axis 2"),
        (COLUMNS, (2,), "packs axis 1 of a tensor of rank 1"),
        (COLUMNS, (2, 0), "static, non-empty shape"),
        ("#rotom.layout<n = 4, dims = [[R:1000000000] | [0:4]]>", (4,), "slots in all"),
    ],
)
def test_bad_layout_or_shape(layout, shape, message):
    with pytest.raises(FheliumError, match=message):
        pack(torch.zeros(shape), layout)
    with pytest.raises(FheliumError, match=message):
        unpack(torch.zeros(3, 4), layout, shape)


@pytest.mark.parametrize("shape", [(3, 2), (3, 8), (2, 4), (12,), (1, 3, 4)])
def test_unpack_checks_the_packed_shape(shape):
    with pytest.raises(FheliumError, match=r"fills 3 ciphertext\(s\) of 4 slots, but the packed tensor has"):
        unpack(torch.zeros(shape), COLUMNS, (2, 3))


def test_arguments_of_the_wrong_kind():
    with pytest.raises(FheliumError, match="dense tensor of real numbers"):
        pack(torch.zeros(2, 3, dtype=torch.complex64), COLUMNS)
    with pytest.raises(FheliumError, match="a shape is a sequence of integers"):
        unpack(torch.zeros(3, 4), COLUMNS, 6)
