"""The Python classes of the dialects' attributes, types and ops."""

import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from fhelium import FheliumError, native
from fhelium.mlir import ir
from fhelium.mlir.dialects import fhe, func, material, rns, rotom

DIALECTS = {"FHE": fhe, "Material": material, "RNS": rns, "Rotom": rotom}
CHAIN = dict(log_n=6, q=(257, 641), p=(769,), levels=(1, 1), digits=(2,), scales=(16.0, 0.1), insecure=True)

# For each class: an instance as text, its parameters, and a change that the verifier or the parser refuses.
CASES = {
    fhe.CiphertextType: (
        "!fhe.ciphertext<count = 2, slots = 8, parts = 3, level = 0, scale = 1.0e12>",
        dict(count=2, slots=8, parts=3, level=0, scale=1e12),
        (dict(slots=7), "slots must be a power of two"),
    ),
    fhe.ParametersAttr: (
        "#fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1], digits = [2], "
        "scales = [16.0, 0.1], insecure = true>",
        CHAIN,
        (dict(insecure=False), "is insecure at log_n = 6"),
    ),
    fhe.KeyAttr: ("#fhe.key<step = 3, level = 1>", dict(level=1, step=3), (dict(level=0.5), "integer")),
    fhe.CodecAttr: (
        '#fhe.codec<field = "twist", slots = 8>',
        dict(field="twist", slots=8),
        (dict(field="other"), 'is "order" or "twist"'),
    ),
    fhe.RoundingAttr: ("#fhe.rounding", {}, None),
    fhe.PrecisionAttr: (
        "#fhe.precision<allowed = 0.001, noise = 1.0e-5, bound = 2.0, limit = 8.0, limbs = 1, "
        "approximation = 7.0e-4>",
        dict(allowed=0.001, noise=1e-5, bound=2.0, limit=8.0, limbs=1, approximation=7e-4),
        (dict(limbs="one"), "integer"),
    ),
    fhe.GuardAttr: (
        "#fhe.guard<low = -2.0, high = 3.0, reach = 1.5, slack = 0.25>",
        dict(low=-2.0, high=3.0, reach=1.5, slack=0.25),
        (dict(high=-2), "low below high"),
    ),
    rotom.FitAttr: (
        '#rotom.fit<low = -2.0, high = 3.0, method = "sign", degree = 9, depth = 4, error = 0.5, '
        "share = 0.25, slack = 0.125, guarded = true>",
        dict(
            low=-2.0,
            high=3.0,
            method="sign",
            degree=9,
            depth=4,
            error=0.5,
            share=0.25,
            slack=0.125,
            guarded=True,
        ),
        (dict(degree=0), "a fit needs"),
    ),
    fhe.ProfileAttr: (
        "#fhe.profile<ntt = 0.1, term = 0.2, sum = 0.3, stream = 0.4, launch = 0.5, transfer = 0.6>",
        dict(ntt=0.1, term=0.2, sum=0.3, stream=0.4, launch=0.5, transfer=0.6),
        (dict(sum=0), "must be positive"),
    ),
    fhe.StatisticsAttr: (
        "#fhe.statistics<depth = 1, rotations = 2, relinearizations = 3, ct_ct_multiplies = 4, "
        "ct_pt_multiplies = 5, estimated_seconds = 0.5, tolerance = 0.001>",
        dict(
            depth=1,
            rotations=2,
            relinearizations=3,
            ct_ct_multiplies=4,
            ct_pt_multiplies=5,
            estimated_seconds=0.5,
            tolerance=0.001,
        ),
        (dict(depth=2**70), "too large"),
    ),
    material.HandleType: ('!material.handle<"sampler">', dict(kind="sampler"), (dict(kind=3), "string")),
    material.RangeAttr: (
        "#material.range<-0.5, 2.0>",
        dict(low=-0.5, high=2.0),
        (dict(low=3), "the lower one first"),
    ),
    material.MagnitudeAttr: ("#material.magnitude<1.5>", dict(value=1.5), (dict(value=-1), "not negative")),
    material.GainAttr: (
        "#material.gain<rows = 3.0, spectral = 2.0>",
        dict(rows=3.0, spectral=2.0),
        (dict(spectral=-2), "not negative"),
    ),
    material.StorageAttr: (
        '#material.storage<dtype = "float32", strides = [4, 1], device = "cpu">',
        dict(dtype="float32", strides=(4, 1), device="cpu"),
        (dict(strides=["wide"]), "integer"),
    ),
    material.NeedAttr: (
        '#material.need<name = "n", symbol = "s", operand_type = tensor<4xi64>, '
        'description = #fhe.rounding, label = "l">',
        dict(
            name="n",
            symbol="s",
            operand_type=lambda: ir.Type.parse("tensor<4xi64>"),
            description=fhe.RoundingAttr.get,
            label="l",
        ),
        (dict(operand_type=ir.F64Type.get), "a ranked tensor or a handle"),
    ),
    rns.PolyType: (
        "!rns.poly<64, eval, [257, 641]>",
        dict(degree=64, domain="eval", primes=(257, 641)),
        (dict(primes=[257, 257]), "257 is repeated"),
    ),
    rns.ScheduleAttr: (
        "#rns.schedule<family = radix, width = 8>",
        dict(family="radix", width=8),
        (dict(width=2), "the width of the radix family"),
    ),
    rns.TimingAttr: (
        "#rns.timing<family = compact, width = 4, log_n = 12, time = 0.25>",
        dict(family="compact", width=4, log_n=12, time=0.25),
        (dict(time=0), "positive nanoseconds"),
    ),
    rns.ParametersAttr: (
        "#rns.parameters<log_n = 6, primes = [257, 641]>",
        dict(log_n=6, primes=(257, 641)),
        (dict(log_n=7), "641 is repeated, or is not a prime"),
    ),
    rns.NttTableAttr: (
        '#rns.ntt_table<family = radix, field = "forward_outer_twiddles", radix = 4, log_n = 6, '
        "primes = [257]>",
        dict(family="radix", field="forward_outer_twiddles", log_n=6, primes=(257,), radix=4),
        (dict(family="compact"), "and no others, have a radix"),
    ),
    rns.ConversionAttr: (
        "#rns.conversion<sources = [257], targets = [641, 769], factors = [1, 2, 3]>",
        dict(sources=(257,), targets=(641, 769), factors=(1, 2, 3)),
        (dict(factors=[1]), "a factor for each source and each target"),
    ),
    rns.PermutationAttr: (
        "#rns.permutation<log_n = 6, galois = 5>",
        dict(log_n=6, galois=5),
        (dict(galois=4), "an odd exponent"),
    ),
    rotom.DimAttr: (
        "#rotom.dim<[1:4:2]>",
        dict(axis=1, extent=4, stride=2),
        (dict(extent=0), "must be positive"),
    ),
}
REFUSALS = {kind: refusal for kind, (*_, refusal) in CASES.items() if refusal}


def each(kinds):
    return pytest.mark.parametrize("kind", kinds, ids=lambda k: f"{k.__module__.split('.')[-1]}.{k.__name__}")


@pytest.fixture
def context():
    with native.create_context() as context, ir.Location.unknown():
        yield context


def made(parameters):
    """Parameters that need a context are given as functions."""
    return {name: value() if callable(value) else value for name, value in parameters.items()}


def parse(text):
    return (ir.Type if text.startswith("!") else ir.Attribute).parse(text)


# Attributes and types


@pytest.mark.parametrize("name", DIALECTS)
def test_every_definition_has_a_class_and_a_case(name):
    folder = Path(__file__).parents[2] / "include" / "fhelium" / "Dialect" / name
    text = "".join(path.read_text() for path in folder.rglob("*.td"))
    definitions = re.findall(
        r'^def \w+\s*:\s*(?:\w+_)?(Attr|Type)(?:Def<\w+,\s*|<)"(\w+)"', text, re.MULTILINE
    )
    tested = {kind for kind in (*CASES, rotom.LayoutAttr) if kind.__module__ == DIALECTS[name].__name__}
    assert {getattr(DIALECTS[name], stem + suffix) for suffix, stem in definitions} == tested


@each(CASES)
def test_get(kind, context):
    text, parameters = CASES[kind][0], made(CASES[kind][1])
    for built in kind.get(**parameters), kind.get(*parameters.values()):
        assert type(built) is kind
        assert built == parse(text)


@each(CASES)
def test_parsed_ir_is_downcast_and_has_properties(kind, context):
    text, parameters = CASES[kind][0], made(CASES[kind][1])
    found = ir.Module.parse(f"module attributes {{test.subject = {text}}} {{}}").operation.attributes
    subject = found["test.subject"].value if text.startswith("!") else found["test.subject"]
    assert type(subject) is kind
    assert subject.parameters == parameters
    for name, value in parameters.items():
        assert (getattr(subject, name), type(getattr(subject, name))) == (value, type(value))
        with pytest.raises(AttributeError):
            setattr(subject, name, value)


@each(REFUSALS)
def test_refusal(kind, context, capfd):
    change, message = REFUSALS[kind]
    with pytest.raises(FheliumError, match=message):
        kind.get(**made(CASES[kind][1] | change))
    assert not capfd.readouterr().err


@each([*CASES, rotom.LayoutAttr])
def test_cast_of_something_else(kind, context):
    with pytest.raises(FheliumError, match=r"is not a [#!]"):
        kind(ir.F64Type.get() if issubclass(kind, ir.Type) else ir.UnitAttr.get())


def test_parameters_that_are_left_out(context):
    ciphertext = fhe.CiphertextType.get(1, 8)
    assert (ciphertext.parts, ciphertext.level, ciphertext.scale) == (2, None, 0)
    assert fhe.KeyAttr.get(1).step is None
    assert fhe.KeyAttr.get(1, step=None) == parse("#fhe.key<level = 1>") != fhe.KeyAttr.get(1, step=0)
    assert rns.ScheduleAttr.get("compact").width is None
    assert rns.NttTableAttr.get("compact", "forward_twiddles", 6, [257]).radix is None
    assert rns.ConversionAttr.get([257], [641], []).factors == ()
    assert fhe.ParametersAttr.get(13, [65537], [], [1], [], [16.0]).insecure is False
    need = material.NeedAttr.get("n", "s", material.HandleType.get("sampler"))
    assert (need.operand_type.kind, need.description, need.label) == ("sampler", None, None)


@pytest.mark.parametrize(
    "value", [0.1, 1 / 3, 5e-324, 1.7976931348623157e308, 3, np.float32(0.1), np.int64(7)]
)
def test_reals_keep_every_bit(value):
    assert material.RangeAttr.get(-value, value).parameters == {"low": -float(value), "high": float(value)}


def test_integers_serve_in_a_list_of_reals():
    assert fhe.ParametersAttr.get(**CHAIN | {"scales": [16, 2**40]}).scales == (16.0, 2.0**40)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), object(), {1.0}])
def test_what_is_not_a_finite_number(value):
    with pytest.raises(FheliumError):
        material.MagnitudeAttr.get(value)


@pytest.mark.parametrize(
    "text", ['say "hi"', "two\nlines\r\t", "back\\slash\\", 'a", label = "b', "a> // b", "ψ ≠ 0", "nul\0byte"]
)
def test_strings_stay_text(text, context):
    handle = material.HandleType.get(text)
    need = parse(str(material.NeedAttr.get(text, text, handle, label=text)))
    assert [need.name, need.symbol, need.label, need.operand_type.kind] == [text] * 4
    assert material.StorageAttr.get(text, [], text).parameters == dict(dtype=text, strides=(), device=text)
    assert rns.NttTableAttr.get("compact", text, 6, [257]).field == text


@pytest.mark.parametrize("family", ["compact, width = 4", '"compact"', "", 1])
def test_a_keyword_is_one_word(family):
    with pytest.raises(FheliumError, match="is not a keyword"):
        rns.ScheduleAttr.get(family)


def test_unknown_keyword():
    with pytest.raises(FheliumError, match="fourier"):
        rns.ScheduleAttr.get("fourier")


def test_which_context():
    given = native.create_context()
    assert fhe.KeyAttr.get(1).level == 1
    with native.create_context() as current:
        assert fhe.KeyAttr.get(1).context is current
        assert fhe.KeyAttr.get(1, context=given).context is given
        assert rns.PolyType.get(64, "eval", [257], context=given).context is given
        assert rotom.DimAttr.get(0, 4, context=given).context is given


def test_layout(context):
    rows, columns = rotom.DimAttr.get(0, 4), rotom.DimAttr.get(1, 4)
    copies = rotom.DimAttr.get(rotom.REPLICATION, 2)
    layout = parse("#rotom.layout<n = 8, rolls = [(0, 2)], dims = [[1:4:1] | [R:2:1], [0:4:1]]>")
    assert type(layout) is rotom.LayoutAttr
    assert layout == rotom.LayoutAttr.get(8, [copies, rows], [columns], rolls=[0, 2])
    assert (layout.n, layout.rolls, layout.dims) == (8, (0, 2), (columns, copies, rows))
    assert (layout.extents, layout.ciphertexts, layout.period) == ((4, 4), 4, 4)
    assert [dim.axis for dim in layout.dims] == [1, rotom.REPLICATION, 0]


def test_layout_with_a_gap_and_a_rolled_axis(context):
    high, low, other, gap = (rotom.DimAttr.get(*d) for d in [(0, 2, 2), (0, 2), (1, 4), (rotom.GAP, 2)])
    layout = rotom.LayoutAttr.get(8, [gap, other], [high, low], rolls=[-1, 3])
    text = "#rotom.layout<n = 8, rolls = [(axis 0, 3)], dims = [[0:2:2], [0:2:1] | [G:2:1], [1:4:1]]>"
    assert layout == parse(text)
    assert layout.rolls == (-1, 3)


def test_layout_refusals():
    row = rotom.DimAttr.get(0, 4)
    with pytest.raises(FheliumError, match="fill 4 of 8 slots"):
        rotom.LayoutAttr.get(8, [row])
    with pytest.raises(FheliumError, match="a roll names piece 5"):
        rotom.LayoutAttr.get(4, [row], rolls=[0, 5])


# Ops


class Sketch:
    """A module with one function."""

    def __init__(self):
        self.module = ir.Module.create()

    @contextmanager
    def function(self, *types):
        with ir.InsertionPoint(self.module.body):
            block = func.FuncOp("main", (types, [])).add_entry_block()
        with ir.InsertionPoint(block):
            yield block.arguments
            func.ReturnOp([])

    def ref(self, symbol, kind, **options):
        with ir.InsertionPoint.at_block_begin(self.module.body):
            material.DeclareOp(symbol, ir.TypeAttr.get(kind), **options)
        return material.ref(kind, symbol)

    def verify(self):
        with native.diagnosed():
            assert self.module.operation.verify()
        assert str(ir.Module.parse(str(self.module))) == str(self.module)


@pytest.fixture
def sketch(context):
    return Sketch()


def tensor(*shape, element="f64", layout=None):
    return ir.RankedTensorType.get(shape, ir.Type.parse(element), layout)


def ciphertext(**options):
    return fhe.CiphertextType.get(1, 8, **options)


def poly(domain, *primes):
    return rns.PolyType.get(64, domain, primes or [257])


def invoke(build, x, **options):
    signature = ir.TypeAttr.get(ir.FunctionType.get([x.type], [x.type]))
    return build(x.type, "mine", "fhe.rotate", ir.DictAttr.get({}), signature, [x], **options)


# For each op that takes materials: its class, the type of its input, and a call of its builder.
USERS = {
    "fhe.rotate": ("RotateOp", ciphertext, lambda build, x, **k: build(x, 3, **k)),
    "fhe.rotate_sum": ("RotateSumOp", ciphertext, lambda build, x, **k: build(x, 4, 2, **k)),
    "fhe.linear_transform": (
        "LinearTransformOp",
        ciphertext,
        lambda build, x, **k: build(x.type, x, [0, 0], [0, 0], [0, 1], 1, **k),
    ),
    "fhe.relinearize": (
        "RelinearizeOp",
        lambda: ciphertext(parts=3, level=1),
        lambda build, x, **k: build(ciphertext(level=1), x, **k),
    ),
    "fhe.rescale": (
        "RescaleOp",
        lambda: ciphertext(level=1),
        lambda build, x, **k: build(ciphertext(level=0), x, **k),
    ),
    "fhe.encode": (
        "EncodeOp",
        lambda: tensor(1, 32),
        lambda build, x, **k: build(tensor(1, 64, element="i64"), x, 16.0, [257], **k),
    ),
    "rns.permute": ("PermuteOp", lambda: poly("eval"), lambda build, x, **k: build(x, 5, **k)),
    "rns.ntt": ("NttOp", lambda: poly("coeff"), lambda build, x, **k: build(poly("eval"), x, **k)),
    "rns.intt": ("InverseNttOp", lambda: poly("eval"), lambda build, x, **k: build(poly("coeff"), x, **k)),
    "rns.convert": (
        "ConvertOp",
        lambda: poly("coeff"),
        lambda build, x, **k: build(poly("coeff", 641), x, **k),
    ),
    "material.invoke": ("InvokeOp", ciphertext, invoke),
}


def test_every_op_with_materials_has_a_case():
    members = [member for dialect in DIALECTS.values() for member in vars(dialect).values()]
    assert {m.OPERATION_NAME for m in members if isinstance(m, type) and hasattr(m, "materials")} == set(
        USERS
    )


@pytest.mark.parametrize("names", [[], ["table", 'a "handle"']], ids=["bare", "with materials"])
@pytest.mark.parametrize("name", USERS)
def test_ops_that_take_materials(name, names, sketch):
    (class_name, input_type, call), (prefix, mnemonic) = USERS[name], name.split(".")
    dialect = {key.lower(): module for key, module in DIALECTS.items()}[prefix]
    kind = getattr(dialect, class_name)
    with sketch.function(input_type()) as (x,):
        values = [
            sketch.ref("table", tensor(2, 64, element="i64")),
            material.resource(material.HandleType.get("group"), "group"),
        ]
        materials = dict(zip(names, values, strict=False))
        options = {"materials": materials} if names else {}
        ops = [call(kind, x, **options), call(getattr(dialect, mnemonic), x, **options).owner.opview]
    sketch.verify()
    for op in ops:
        assert type(op) is kind
        assert op.operation.name == name
        assert list(op.operands) == [x, *materials.values()]
        assert list(op.materials) == list(materials.values())
        assert [each.value for each in op.names or ()] == names


def test_a_ciphertext_is_not_a_material(sketch):
    with sketch.function(ciphertext()) as (x,):
        fhe.rotate(x, 1, materials={"key": x})
    with pytest.raises(FheliumError, match="takes tensors and handles as materials"):
        sketch.verify()


def test_fhe_builders(sketch):
    with sketch.function(ciphertext(), tensor(1, 8)) as (x, slots):
        y = fhe.mul(x.type, fhe.add_plain(x, slots), fhe.add_scalar(x, 0.5))
        y = fhe.sub(x.type, fhe.mul_plain(x.type, y, slots), fhe.zero(x.type))
    sketch.verify()
    assert (type(y.type), y.type.slots) == (fhe.CiphertextType, 8)


def test_rns_builders(sketch):
    with sketch.function(tensor(1, 64, element="i64")) as (rows,):
        noise = rns.sample(rows.type, material.resource(material.HandleType.get("sampler"), "s"), "ternary")
        a, b = rns.load(poly("eval"), rows, 0), rns.from_integers(poly("eval"), noise, 0)
        total = rns.add(rns.scale(a, [3]), rns.offset(b, [5]))
        rns.stack(rows.type, [total])
    sketch.verify()
    assert (type(total.type), total.type.primes) == (rns.PolyType, (257,))


def test_rns_dot_builder(sketch):
    with sketch.function(poly("eval"), poly("eval")) as (a, b):
        op = rns.DotOp([a, a], [b, a])
    sketch.verify()
    assert (list(op.lhs), list(op.rhs)) == ([a, a], [b, a])


def test_material_builders(sketch):
    with sketch.function(tensor(4)) as (x,):
        key = sketch.ref("key", tensor(4, 64, element="i64"), description=fhe.KeyAttr.get(1, 3), label="left")
        sketch.ref("derived", tensor(4))
        material.define("derived", x)
    sketch.verify()
    declared = ir.SymbolTable(sketch.module.operation)[key.owner.opview.symbol.value]
    assert (declared.description.step, declared.label.value) == (3, "left")


def test_rotom_builders(sketch):
    row, copies = rotom.DimAttr.get(0, 4), rotom.DimAttr.get(rotom.REPLICATION, 2)
    tiled, spread = rotom.LayoutAttr.get(8, [copies, row]), rotom.LayoutAttr.get(8, [row, copies])
    with sketch.function(tensor(4)) as (x,):
        packed = rotom.pack(tensor(4, layout=tiled), x)
        moved = rotom.convert_layout(tensor(4, layout=spread), packed)
        pinned = rotom.PinOp(x, tiled)
        rotom.linear(x.type, x, ir.AffineMap.get_identity(1), gain=material.GainAttr.get(1, 1))
    sketch.verify()
    assert (moved.type.encoding.dims, pinned.layout.dims) == ((row, copies), (copies, row))
