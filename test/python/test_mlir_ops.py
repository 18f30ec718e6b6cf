"""Single ops of `.mlir` programs: the tensor program that each becomes, against torch."""

import pytest
import torch
from support import assert_within, uniform
from torch.nn import functional

from fhelium import native
from fhelium.compile.evaluator import Evaluator
from fhelium.mlir import ir

HEADER = """
!t = tensor<2x5xf64>
!b = tensor<2x5xi1>
func.func @f(%x: !t {secret.secret}, %z: !t {secret.secret}) -> RESULT {
  %half = arith.constant dense<0.5> : !t
  %lowest = arith.constant 0xFFF0000000000000 : f64
  %highest = arith.constant 0x7FF0000000000000 : f64
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %p = arith.cmpf ogt, %x, %z : !t
  %q = arith.cmpf uge, %half, %x : !t
  %first = tensor.extract %x[%c0, %c1] : !t
  %second = tensor.extract %z[%c1, %c0] : !t
  %flag = arith.cmpf olt, %first, %second : f64
"""


def pooling(kind, size, stride, low, high):
    padded, count = f"tensor<1x2x{5 + low + high}xf64>", (5 + low + high - size) // stride + 1
    result, filler = f"tensor<1x2x{count}xf64>", "%lowest" if kind == "max" else "%highest"
    return f"""
        %wide = tensor.expand_shape %x [[0, 1], [2]] output_shape [1, 2, 5] : !t into tensor<1x2x5xf64>
        %around = tensor.splat {filler} : {padded}
        %padded = tensor.insert_slice %wide into %around[0, 0, {low}] [1, 2, 5] [1, 1, 1]
            : tensor<1x2x5xf64> into {padded}
        %window = tensor.empty() : tensor<{size}xf64>
        %out = tensor.splat {filler} : {result}
        %y = linalg.generic {{iterator_types = ["parallel", "parallel", "parallel", "reduction"],
            indexing_maps = [affine_map<(n, c, i, k) -> (n, c, i * {stride} + k)>,
                             affine_map<(n, c, i, k) -> (k)>, affine_map<(n, c, i, k) -> (n, c, i)>]}}
            ins(%padded, %window : {padded}, tensor<{size}xf64>) outs(%out : {result}) {{
        ^body(%a: f64, %unused: f64, %best: f64):
            %wins = arith.cmpf {"ogt" if kind == "max" else "olt"}, %a, %best : f64
            %next = arith.select %wins, %a, %best : f64
            linalg.yield %next : f64
        }} -> {result}"""


def branch(kind, then, otherwise):
    return f"""%y = scf.if %flag -> {kind} {{ scf.yield {then} : {kind} }}
        else {{ scf.yield {otherwise} : {kind} }}"""


CASES = {
    **{
        name: (f"%m = arith.{name}i %p, %q : !b\n %y = arith.uitofp %m : !b to !t", function)
        for name, function in {
            "and": lambda x, z: (x > z) & (x <= 0.5),
            "or": lambda x, z: (x > z) | (x <= 0.5),
            "xor": lambda x, z: (x > z) ^ (x <= 0.5),
        }.items()
    },
    "signed_condition": ("%y = arith.sitofp %p : !b to !t", lambda x, z: -(x > z).double()),
    "select": ("%y = arith.select %q, %z, %x : !b, !t", lambda x, z: z.where(x <= 0.5, x)),
    "select_minimum": ("%y = arith.select %p, %z, %x : !b, !t", torch.minimum),
    "select_by_a_scalar": (
        "%y = arith.select %flag, %x, %z : !t",
        lambda x, z: x if x[0, 1] < z[1, 0] else z,
    ),
    "branch": (branch("!t", "%z", "%x"), lambda x, z: z if x[0, 1] < z[1, 0] else x),
    "scalar_branch": (branch("f64", "%second", "%first"), lambda x, z: x[0, 1].maximum(z[1, 0])),
    "clamp": ("%y = math.clampf %x to [%z, %half] : !t", lambda x, z: x.maximum(z).clamp(max=0.5)),
    "copysign": ("%y = math.copysign %x, %z : !t", torch.copysign),
    "quotient": ("%y = arith.divf %x, %z : !t", torch.div),
    "power_of_a_constant": ("%y = math.powf %half, %x : !t", lambda x, z: 0.5**x),
    "max_pooling": (pooling("max", 3, 2, 1, 1), lambda x, z: functional.max_pool1d(x[None], 3, 2, 1)),
    "min_pooling": (pooling("min", 5, 1, 2, 2), lambda x, z: -functional.max_pool1d(-x[None], 5, 1, 2)),
    "from_elements": (
        "%k = arith.constant 3.0 : f64\n %y = tensor.from_elements %second, %k, %first : tensor<3xf64>",
        lambda x, z: torch.stack([z[1, 0], torch.tensor(3.0), x[0, 1]]),
    ),
    "generate": (
        """%y = tensor.generate {
        ^body(%i: index, %j: index):
            %a = tensor.extract %x[%j, %i] : !t
            tensor.yield %a : f64
        } : tensor<5x2xf64>""",
        lambda x, z: x.T,
    ),
    "strided_insert": (
        """%part = tensor.extract_slice %z[0, 1] [1, 3] [1, 1] : !t to tensor<3xf64>
        %y = tensor.insert_slice %part into %x[1, 0] [1, 3] [1, 2] : tensor<3xf64> into !t""",
        lambda x, z: torch.stack([x[0], x[1].slice_scatter(z[0, 1:4], step=2)]),
    ),
    "while": (
        """%c3 = arith.constant 3 : index
        %n, %y = scf.while (%i = %c0, %t = %x) : (index, !t) -> (index, !t) {
            %more = arith.cmpi slt, %i, %c3 : index
            scf.condition(%more) %i, %t : index, !t
        } do {
        ^body(%i: index, %t: !t):
            %j = arith.addi %i, %c1 : index
            %u = arith.mulf %t, %z : !t
            scf.yield %j, %u : index, !t
        }""",
        lambda x, z: x * z**3,
    ),
    "rows_in_a_loop": (
        """%c2 = arith.constant 2 : index
        %empty = tensor.empty() : !t
        %y = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %empty) -> !t {
            %j = arith.subi %c1, %i : index
            %row = tensor.extract_slice %x[%j, 0] [1, 5] [1, 1] : !t to tensor<5xf64>
            %u = tensor.insert_slice %row into %t[%i, 0] [1, 5] [1, 1] : tensor<5xf64> into !t
            scf.yield %u : !t
        }""",
        lambda x, z: x.flip(0),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_op(name):
    body, function = CASES[name]
    x, z = uniform(16, 2, 5), uniform(16, 2, 5)
    expected = torch.stack([function(*pair) for pair in zip(x, z, strict=True)]).double()
    sizes = "".join(f"{size}x" for size in expected.shape[1:])
    kind = f"tensor<{sizes}f64>" if sizes else "f64"
    text = f"{HEADER.replace('RESULT', kind)}{body}\n return %y : {kind} }}"
    module = ir.Module.parse(text, ir.Context()).operation
    native.run_pipeline(module, "fhelium-normalize")
    entry = native.entry_of(module)
    (result,) = Evaluator({}).run(entry, [x, z])
    assert_within(result.reshape(expected.shape), expected, 1e-12)
