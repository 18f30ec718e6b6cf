"""Loops in `.mlir` files: their values against torch, and that they run on whole tensors."""

import re
import time

import pytest
import torch
from support import Deployment, assert_within, uniform

import fhelium
from fhelium import native
from fhelium.mlir import ir

HEADER = """
!v = tensor<12xf64>
!m = tensor<12x12xf64>
func.func @f(%x: !v {secret.secret}, %w: !m) -> !v {
  %zero = arith.constant 0.0 : f64
  %empty = tensor.empty() : !v
"""


def program(body):
    """Spells out the shorthand: `for`, `yield`, `%a = x[%i]`, `%u = t[%i] <- %a` and bare arith ops."""
    body = re.sub(r"= (\w+)(\[.*\]) <- (%\w+)", r"= tensor.insert \3 into %\1\2 : !v", body)
    body = re.sub(r"= w(\[.*\])", r"= tensor.extract %w\1 : !m", body)
    body = re.sub(r"= (\w+)(\[.*\])", r"= tensor.extract %\1\2 : !v", body)
    body = re.sub(r"= (addf|subf|mulf) (.*)", r"= arith.\1 \2 : f64", body)
    body = re.sub(r"= (addi|subi|muli|remui|remsi|divui|minsi|maxsi) (.*)", r"= arith.\1 \2 : index", body)
    body = re.sub(r"(?<![.\w])(for|yield) ", r"affine.\1 ", body)
    constants = "".join(f"  %c{i} = arith.constant {i} : index\n" for i in range(13))
    return f"{HEADER}{constants}{body}\n  return %y : !v\n}}"


def each(body, loop="0 to 12", start="%empty", at="%i"):
    """A loop that writes `%b` of `body` to `at`."""
    return f"""%y = for %i = {loop} iter_args(%t = {start}) -> !v {{
        {body}
        %u = t[{at}] <- %b
        yield %u : !v
    }}"""


def total(body, loop="0 to 12"):
    """`%b`, as the sum of `%term` over `%k`."""
    return f"""%b = for %k = {loop} iter_args(%sum = %zero) -> f64 {{
        {body}
        %next = addf %sum, %term
        yield %next : f64
    }}"""


def nest(body, before="", after="", outer="0 to 12", inner="0 to 12"):
    """Two loops that carry a tensor. `body` turns `%t` into `%u`; `before`, `%r` into `%s`."""
    return f"""%y = for %i = {outer} iter_args(%r = %x) -> !v {{
        {before}
        %v = for %k = {inner} iter_args(%t = {"%s" if before else "%r"}) -> !v {{
            {body}
            yield %u : !v
        }}
        {after}
        yield {"%z" if after else "%v"} : !v
    }}"""


def assign(x, where, values):
    x = x.clone()
    x[where] = values
    return x


def window(x, **padding):
    return torch.nn.functional.pad(x[None], (1, 1), **padding)[0].unfold(0, 3, 1).sum(1)


PRODUCT = "%a = w[%i, %k]\n %e = x[%k]\n %term = mulf %a, %e"
ACCUMULATE = PRODUCT + "\n %old = t[%i]\n %new = addf %old, %term\n %u = t[%i] <- %new"
INDEX = torch.arange(12)

# The body, what it computes, and whether it runs as ops on whole tensors.
CASES = {
    "in_place": (each("%a = t[%i]\n %b = mulf %a, %a", start="%x"), lambda x, w: x * x, True),
    "part": (
        each("%a = x[%i]\n %b = mulf %a, %a", "2 to 11 step 3", "%x"),
        lambda x, w: assign(x, slice(2, 11, 3), x[2:11:3] ** 2),
        True,
    ),
    "reversed_write": (each("%j = subi %c11, %i\n %b = x[%i]", at="%j"), lambda x, w: x.flip(0), True),
    "rotated_write": (
        each("%n = addi %i, %c5\n %j = remui %n, %c12\n %b = x[%i]", at="%j"),
        lambda x, w: x.roll(5),
        True,
    ),
    "index_as_data": (
        each(
            "%n = arith.index_cast %i : index to i32\n %f = arith.sitofp %n : i32 to f64\n"
            "%a = x[%i]\n %b = mulf %a, %f"
        ),
        lambda x, w: x * INDEX,
        True,
    ),
    "squared_index": (
        each("%n = muli %i, %i\n %j = remui %n, %c11\n %b = x[%j]"),
        lambda x, w: x[INDEX**2 % 11],
        True,
    ),
    "irregular_index": (
        each(total("%n = muli %i, %k\n %j = remui %n, %c11\n %term = x[%j]", "0 to 4")),
        lambda x, w: x[INDEX[:, None] * INDEX[:4] % 11].sum(1),
        True,
    ),
    "matvec": (each(total(PRODUCT)), lambda x, w: w @ x, True),
    "accumulated_matvec": (nest(ACCUMULATE), lambda x, w: x + w @ x, True),
    "transposed_matvec": (
        nest(
            "%a = w[%i, %k]\n %e = x[%i]\n %p = mulf %a, %e\n%o = t[%k]\n %n = subf %o, %p\n %u = t[%k] <- %n"
        ),
        lambda x, w: x - w.T @ x,
        True,
    ),
    "clear_add_square": (
        nest(ACCUMULATE, "%s = r[%i] <- %zero", "%h = v[%i]\n %q = mulf %h, %h\n %z = v[%i] <- %q"),
        lambda x, w: (w @ x) ** 2,
        True,
    ),
    "flat_transpose": (
        nest(
            "%from = affine.apply affine_map<(i, k) -> (k * 3 + i)>(%i, %k)\n"
            "%to = affine.apply affine_map<(i, k) -> (i * 4 + k)>(%i, %k)\n"
            "%a = x[%from]\n %u = t[%to] <- %a",
            outer="0 to 3",
            inner="0 to 4",
        ),
        lambda x, w: x.view(4, 3).T.flatten(),
        True,
    ),
    "pairs": (
        each(
            "%j = addi %i, %c1\n %a = x[%i]\n %e = x[%j]\n %b = subf %a, %e\n %s = t[%j] <- %a",
            "0 to 12 step 2",
        ).replace("%u = t[", "%u = s["),
        lambda x, w: torch.stack([x[::2] - x[1::2], x[::2]], 1).flatten(),
        True,
    ),
    "circular_stencil": (
        each(total("%n = addi %i, %k\n %j = remsi %n, %c12\n %term = x[%j]", "11 to 14")),
        lambda x, w: window(x, mode="circular"),
        True,
    ),
    "clamped_stencil": (
        each(total("%n = addi %i, %k\n %l = maxsi %n, %c0\n %j = minsi %l, %c11\n %term = x[%j]", "-1 to 2")),
        lambda x, w: window(x, mode="replicate"),
        True,
    ),
    "guarded_stencil": (
        each(
            total(
                """%j = addi %i, %k
                %term = affine.if affine_set<(i, k) : (i + k >= 0, 11 - i - k >= 0)>(%i, %k) -> f64 {
                    %a = x[%j]
                    yield %a : f64
                } else {
                    yield %zero : f64
                }""",
                "-1 to 2",
            )
        ),
        lambda x, w: window(x),
        True,
    ),
    "horner": (
        each(
            """%a = x[%i]
            %b = for %k = 0 to 3 iter_args(%p = %zero) -> f64 {
                %e = w[%c0, %k]
                %q = math.fma %p, %a, %e : f64
                yield %q : f64
            }"""
        ),
        lambda x, w: (w[0, 0] * x + w[0, 1]) * x + w[0, 2],
        True,
    ),
    "prefix_sum": (
        each("%j = subi %i, %c1\n %a = t[%j]\n %e = t[%i]\n %b = addf %a, %e", "1 to 12", "%x"),
        lambda x, w: x.cumsum(0),
        False,
    ),
    "last_write_wins": (each("%b = x[%i]", "0 to 4", "%x", "%c7"), lambda x, w: assign(x, 7, x[3]), False),
    "reads_its_own_writes": (
        each("%j = subi %c11, %i\n %b = t[%j]", start="%x"),
        lambda x, w: torch.cat([x[6:].flip(0), x[6:]]),
        False,
    ),
    "triangle": (
        each(total(PRODUCT, "0 to affine_map<(i) -> (i + 1)>(%i)"), "0 to 4"),
        lambda x, w: assign(w.tril() @ x, slice(4, None), 0),
        False,
    ),
    "never": (each("%b = x[%c0]", "3 to 3", "%x"), lambda x, w: x, True),
}


def build(folder, text, *examples):
    (folder / "model.mlir").write_text(text)
    return fhelium.build(folder / "model.mlir", *examples)


@pytest.mark.parametrize("name", CASES)
def test_loop(tmp_path, name):
    body, function, is_vectorized = CASES[name]
    x, w = uniform(12), uniform(12, 12)
    compilation = build(tmp_path, program(body), x, w)
    assert_within(compilation.simulate(x), function(x, w), 1e-11)
    assert_within(Deployment(compilation)(x), function(x, w))
    if is_vectorized:
        module = ir.Module.parse(program(body), ir.Context()).operation
        native.run_pipeline(module, "fhelium-normalize")
        assert str(module).count("rotom.linear") <= 6


@pytest.mark.parametrize(
    ("depth", "message"), [(60, "inlining calls gives more than"), (5000, "nest more than")]
)
def test_runaway_calls_are_refused_at_once(tmp_path, depth, message):
    doubling = "".join(
        f"""func.func private @f{i}(%x: f64) -> f64 {{
            %a = call @f{i + 1}(%x) : (f64) -> f64
            %b = call @f{i + 1}(%a) : (f64) -> f64
            return %b : f64
        }}"""
        for i in range(depth)
    )
    text = f"""{doubling}
        func.func private @f{depth}(%x: f64) -> f64 {{ return %x : f64 }}
        func.func @main(%x: f64 {{secret.secret}}) -> f64 {{
            %y = call @f0(%x) : (f64) -> f64
            return %y : f64
        }}"""
    start = time.process_time()
    with pytest.raises(fhelium.FheliumError, match=message):
        build(tmp_path, text)
    assert time.process_time() - start < 5
