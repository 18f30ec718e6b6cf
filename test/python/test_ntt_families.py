"""The NTT families: their tables, their kernels, and how one is chosen."""

import dataclasses
import json
import math
import typing
from collections.abc import Callable

import pytest
import torch
from exact import (
    FIRST_WIDE,
    ISAS,
    LARGEST,
    LAST_NARROW,
    MIDDLE,
    PATTERNS,
    Residues,
    check,
    evaluate,
    powers_of_root,
)
from support import assert_within, uniform

import fhelium
from fhelium import CkksConfig, FheliumError
from fhelium.backend.ntt.tables import (
    CompactPowerOfTwoRadixTables,
    CompactRadix2Tables,
    IndexedRadix2Tables,
    MaterializeParameterRows,
    NttTables,
    PreparedRadix2Tables,
    RnsRuntime,
    prepare_ntt_tables,
)
from fhelium.compile import CkksDeviceResources, NttBackendPolicy, NttContext
from fhelium.mlir.dialects import rns

R = 2**52
CPU = torch.device("cpu")
POLICIES = NttBackendPolicy.all()
COMPACT, INDEXED, PREPARED = map(NttBackendPolicy, ("compact", "indexed", "prepared"))
LAYOUTS = [PREPARED, COMPACT, INDEXED, *(policy for policy in POLICIES if policy.radix)]
FIELDS = {
    "prepared": (PreparedRadix2Tables, ["forward_twiddles", "inverse_twiddles"]),
    "compact": (CompactRadix2Tables, ["forward_twiddles", "inverse_twiddles"]),
    "indexed": (
        IndexedRadix2Tables,
        [
            "forward_even_indices",
            "forward_odd_indices",
            "forward_twiddles",
            "inverse_even_indices",
            "inverse_odd_indices",
            "inverse_twiddles",
        ],
    ),
    "radix": (
        CompactPowerOfTwoRadixTables,
        [
            "forward_outer_twiddles",
            "inverse_outer_twiddles",
            "forward_radix_root_powers",
            "inverse_radix_root_powers",
        ],
    ),
}


def each(policies):
    return pytest.mark.parametrize("policy", policies, ids=str)


def smallest_log_n(policy):
    return next(log_n for log_n in range(6, 18) if policy.fits(log_n))


def config_for(policy):
    """The sizes are in no order, so that sorted primes would show."""
    return CkksConfig(smallest_log_n(policy), [45, 30, 50, 40], [48, 35], insecure=True)


def prepare(policy, config, materialize=None, device=CPU):
    materialize = materialize or RnsRuntime(config).materialize_parameter_rows
    return prepare_ntt_tables(policy, config, materialize_parameter_rows=materialize, device=device)


def residue_tables(tables):
    return {name: table for name, table in vars(tables).items() if not name.endswith("_indices")}


def reverse(index, bits):
    return int(f"{index:0{bits}b}"[::-1], 2)


def psi(prime, log_n, direction):
    return powers_of_root(prime, 1 << log_n)[{"forward": 1, "inverse": -1}[direction]]


def standard_row(policy, field, prime, log_n):
    """The documented contents of a table, for one prime."""
    direction, _, kind = field.partition("_")
    root, degree, radix = psi(prime, log_n, direction), 1 << log_n, policy.radix
    nodes = [pow(root, reverse(node, log_n), prime) for node in range(degree)]
    if kind == "radix_root_powers":
        return [pow(root, 2 * degree * k // radix, prime) for k in range(radix)]
    if kind == "outer_twiddles":
        firsts = [1 << stage for stage in range(0, log_n, radix.bit_length() - 1)]
        twists = [nodes[node * radix // 2] for first in firsts for node in range(first, 2 * first)]
        return [pow(twist, k, prime) for twist in twists for k in range(1, radix)]
    if policy.family == "indexed":
        stages = range(log_n)[:: 1 if direction == "forward" else -1]
        return [[nodes[(1 << s) + (b >> log_n - 1 - s)] for b in range(degree // 2)] for s in stages]
    return [nodes, nodes] if policy.family == "prepared" else nodes


# Policies


def test_all_policies():
    grouped = [f"{family} {width}" for family in ("prepared", "compact", "radix") for width in (4, 8, 16)]
    assert list(map(str, POLICIES)) == [*grouped, "indexed 2"]


@pytest.mark.parametrize("family", ["fourier", "", "Compact", None, 4, ["compact"]])
def test_bad_family(family):
    with pytest.raises(FheliumError, match="the NTT family is one of prepared, compact, radix, indexed"):
        NttBackendPolicy(family)


@pytest.mark.parametrize(
    ("family", "width"),
    [("compact", 2), ("prepared", 32), ("radix", 0), ("radix", 4.0), ("radix", "4"), ("indexed", 4)],
)
def test_bad_width(family, width):
    with pytest.raises(FheliumError, match=f"the width of the {family} family is one of"):
        NttBackendPolicy(family, width)


def test_a_name_is_not_a_policy():
    config = config_for(COMPACT)
    for use in (
        lambda: prepare("compact", config),
        lambda: NttContext(config, "compact"),
        lambda: fhelium.build(lambda x: x * x, uniform(4), ntt="compact"),
    ):
        with pytest.raises(FheliumError, match="must be an NttBackendPolicy, not a str"):
            use()


@pytest.mark.parametrize(
    ("log_n", "radix", "allowed"),
    [(7, 4, "none"), (8, 8, r"\[4, 16\]"), (6, 16, r"\[4, 8\]"), (9, None, r"\[8\]")],
)
def test_tables_of_a_radix_that_does_not_fit(log_n, radix, allowed):
    with pytest.raises(FheliumError, match=f"at log N = {log_n} that allows {allowed}, not {radix}"):
        prepare(NttBackendPolicy("radix", radix), CkksConfig(log_n, [40], insecure=True))


@pytest.mark.parametrize(("log_n", "radix"), [(7, 4), (8, 8), (6, 16), (7, None)])
def test_build_with_a_radix_that_does_not_fit(log_n, radix):
    with pytest.raises(FheliumError, match=f"multiple of log2 of the radix, but log N is {log_n}"):
        build(ntt=NttBackendPolicy("radix", radix), log_n=log_n)


# Tables


def test_aliases():
    assert set(typing.get_args(NttTables)) == {kind for kind, _ in FIELDS.values()}
    assert MaterializeParameterRows == Callable[[torch.Tensor], torch.Tensor]


@each(LAYOUTS)
def test_fields_shapes_and_dtypes(policy):
    config = config_for(policy)
    tables, (kind, names) = prepare(policy, config), FIELDS[policy.family]
    assert type(tables) is kind
    assert [field.name for field in dataclasses.fields(kind)] == names
    assert vars(kind(*names)) == {name: name for name in names}

    stages, degree = config.log_n, 1 << config.log_n
    twiddles = {"prepared": (6, 2, degree), "compact": (6, degree), "indexed": (6, stages, degree // 2)}
    expected = {
        "twiddles": (twiddles.get(policy.family), config.torch_dtype),
        "outer_twiddles": ((6, degree - 1), config.torch_dtype),
        "radix_root_powers": ((6, policy.radix), config.torch_dtype),
        "even_indices": ((stages, degree // 2), torch.int32),
        "odd_indices": ((stages, degree // 2), torch.int32),
    }
    assert config.torch_dtype == torch.int64
    for name, table in vars(tables).items():
        assert (table.shape, table.dtype, table.device) == (*expected[name.partition("_")[2]], CPU), name


@each(LAYOUTS)
def test_device_and_dtype_hold_whatever_the_rows_come_back_as(policy):
    tables = prepare(policy, config_for(policy), torch.Tensor.double, torch.device("meta"))
    assert {table.device.type for table in vars(tables).values()} == {"meta"}
    assert {table.dtype for table in residue_tables(tables).values()} == {torch.int64}


def test_bad_config_and_device():
    with pytest.raises(FheliumError, match="expected a CkksConfig"):
        prepare(COMPACT, 8, torch.clone)
    with pytest.raises(FheliumError, match="'abacus' is not a device"):
        prepare(COMPACT, config_for(COMPACT), device="abacus")


@each(LAYOUTS)
def test_every_table_has_storage_of_its_own(policy):
    config = config_for(policy)
    tables = [table for _ in range(2) for table in vars(prepare(policy, config)).values()]
    assert len({table.untyped_storage().data_ptr() for table in tables}) == len(tables)
    assert all(t.is_contiguous() and t.untyped_storage().nbytes() == t.nbytes for t in tables)


@each(LAYOUTS)
def test_tables_of_residues_are_what_materialize_returns(policy):
    config, returned = config_for(policy), []

    def materialize(rows):
        returned.append(rows + 1)
        return returned[-1]

    tables, plain = residue_tables(prepare(policy, config, materialize)), prepare(policy, config)
    assert sorted(map(id, tables.values())) == sorted(map(id, returned))
    assert all(torch.equal(table, getattr(plain, name) + 1) for name, table in tables.items())


def test_materialize_wants_a_row_for_each_prime():
    with pytest.raises(FheliumError, match="a table has 6 rows, for 1 primes"):
        prepare(COMPACT, config_for(COMPACT), RnsRuntime(CkksConfig(6, [40])).materialize_parameter_rows)


def test_canonical_order_is_q_from_the_base_and_then_p():
    config = CkksConfig(8, [50, 36, 40], [49, 45], insecure=True)
    assert [round(math.log2(prime)) for prime in config.qp_primes] == [50, 36, 40, 49, 45]
    compilation = fhelium.build(product, uniform(16), config=config, ntt=COMPACT)
    parameters = compilation.signature.parameters
    assert config.qp_primes == parameters.qp_primes == parameters.q + parameters.p
    assert (len(parameters.q), len(parameters.p)) == (3, 2)

    runtime, bindings = RnsRuntime(config), compilation.material_bindings
    assert torch.equal(bindings["table.parameters"], runtime.rns_params)
    for name, table in vars(runtime.convert_tables_(prepare(COMPACT, config))).items():
        assert torch.equal(bindings[f"table.compact.{name}"], table)


def test_parameter_columns():
    config = config_for(COMPACT)
    columns = [[p, R % p, R * R % p, pow(R, -1, p), -pow(p, -1, R) % R] for p in config.qp_primes]
    assert RnsRuntime(config).rns_params.T.tolist() == columns


@each(LAYOUTS)
def test_new_tables_are_in_standard_form(policy):
    config = config_for(policy)
    for name, table in residue_tables(prepare(policy, config)).items():
        assert table.tolist() == [standard_row(policy, name, p, config.log_n) for p in config.qp_primes], name


def test_indexed_tables_spell_out_the_transform():
    config = config_for(INDEXED)
    tables = {name: table.numpy() for name, table in vars(prepare(INDEXED, config)).items()}

    def stages(direction, limb):
        even, odd, twiddles = (
            tables[f"{direction}_{x}"] for x in ("even_indices", "odd_indices", "twiddles")
        )
        return zip(even, odd, twiddles[limb].astype(object), strict=True)

    for limb, p in enumerate(config.qp_primes):
        coefficients = torch.randint(p, (64,)).numpy().astype(object)
        x = coefficients.copy()
        for even, odd, w in stages("forward", limb):
            x[even], x[odd] = x[even] + w * x[odd], x[even] - w * x[odd]
        assert list(x % p) == list(evaluate(coefficients, p))
        for even, odd, w in stages("inverse", limb):
            x[even], x[odd] = x[even] + x[odd], (x[even] - x[odd]) * w
        assert list(x % p) == list(64 * coefficients % p)


@pytest.mark.parametrize("by_runtime", [False, True])
@each(LAYOUTS)
def test_conversion_is_in_place(policy, by_runtime):
    config = config_for(policy)
    runtime, tables = RnsRuntime(config), prepare(policy, config)

    def describe():
        return [(id(t), t.data_ptr(), t.shape, t.stride(), t.dtype, t.device) for t in vars(tables).values()]

    before, standard = describe(), prepare(policy, config)
    if by_runtime:
        assert runtime.convert_tables_(tables) is tables
    else:
        assert tables.convert_twiddles_to_montgomery_(runtime.rns_params) is None
    assert describe() == before
    assert torch.equal(runtime.rns_params, RnsRuntime(config).rns_params)

    for name, table in vars(tables).items():
        if name.endswith("_indices"):
            assert torch.equal(table, getattr(standard, name))
            continue
        for row, old, p in zip(table, getattr(standard, name), config.qp_primes, strict=True):
            if policy.family == "prepared":
                words = old[0].tolist()
                assert row[0].view(torch.float64).tolist() == [w - p * (2 * w > p) for w in words]
                assert row[1].tolist() == [w * R // p for w in words]
            else:
                assert row.flatten().tolist() == [w * R % p for w in old.flatten().tolist()]


@each(LAYOUTS)
def test_conversion_refuses_other_parameters(policy):
    config = config_for(policy)
    tables, own = prepare(policy, config), RnsRuntime(config).rns_params
    for wrong in own[:, :5], own.T, own.tolist(), None:
        with pytest.raises(FheliumError, match="RnsRuntime for these 6 primes"):
            tables.convert_twiddles_to_montgomery_(wrong)
    assert all(map(torch.equal, vars(tables).values(), vars(prepare(policy, config)).values()))


# Kernels


def check_transforms(policy, log_n, patterns=PATTERNS, is_fused=True):
    """On the prime with the least room of each kind."""
    primes = LAST_NARROW, LARGEST

    def body(x):
        coefficients, values = x.load(0, primes, "coeff"), x.load(0, primes)
        polys = [coefficients.ntt(), values.intt()]
        if is_fused:
            polys.append(x.load(2, primes).intt().convert([MIDDLE]).ntt())
            polys.append(x.load(3, [LARGEST]).intt().convert([FIRST_WIDE]).ntt())
        return polys

    check(1 << log_n, [Residues(primes * 2)], body, patterns, policy=policy)


@pytest.mark.parametrize("isa", ISAS)
@each(POLICIES)
def test_kernels_on_every_instruction_set(policy, isa, monkeypatch):
    """Wide groups compile slowly for AVX-512, so there only the narrow ones get fused conversions."""
    monkeypatch.setenv("FHELIUM_ISA", isa)
    check_transforms(policy, smallest_log_n(policy), is_fused=policy.width <= 4 or "512" not in isa)


@each(POLICIES)
def test_kernels_at_degree_4096(policy):
    check_transforms(policy, 12, ["random", "p - 1", "mixed extremes"], is_fused=False)


@each([policy for policy in POLICIES if policy.width == 16 or policy.radix or policy.family == "indexed"])
def test_kernels_at_large_degrees(policy):
    """Words that are never reduced grow with the number of stages."""
    check_transforms(policy, max(filter(policy.fits, range(18))), ["mixed extremes"], is_fused=False)


# Under encryption


def product(x):
    return x * x.roll(1)


def build(log_n=6, **options):
    config = CkksConfig(log_n, [50, 45], [50], insecure=True)
    return fhelium.build(product, torch.linspace(-1, 1, 16).double(), config=config, **options)


def schedules(compilation):
    ops = [op for name in ("rns.ntt", "rns.intt") for op in compilation.program.find(name)]
    return {NttBackendPolicy(**op.attributes["rns.schedule"].parameters) for op in ops}


def bound_tables(compilation, kinds=rns.NttTableAttr):
    described = compilation.program.material_descriptions.items()
    return {symbol: compilation.material_bindings[symbol] for symbol, d in described if isinstance(d, kinds)}


class Exchange:
    """One client's keys and request, and the response of the default build."""

    def __init__(self, log_n):
        self.log_n, self.x, compilation = log_n, uniform(16), build(log_n)
        self.client = fhelium.Client(compilation.signature)
        self.keys, self.request = self.client.evaluation_keys(), self.client.encrypt(self.x)
        self.response = compilation.link(keys=self.keys)(self.request)

    def agrees(self, executable):
        return executable(self.request).tensors[0].tolist() == self.response.tensors[0].tolist()


@pytest.fixture(scope="module")
def exchanges():
    return {log_n: Exchange(log_n) for log_n in (6, 8)}


def serve(policy, exchanges):
    exchange = exchanges[smallest_log_n(policy)]
    compilation = build(exchange.log_n, ntt=policy)
    return exchange, compilation, compilation.link(keys=exchange.keys)


@each(POLICIES)
def test_every_policy_gives_the_same_response(policy, exchanges):
    exchange, compilation, executable = serve(policy, exchanges)
    assert schedules(compilation) == {policy}
    assert_within(exchange.client.decrypt(executable(exchange.request)), product(exchange.x))
    assert exchange.agrees(executable)


@each(LAYOUTS)
def test_kernels_read_each_bound_table(policy, exchanges):
    exchange, compilation, executable = serve(policy, exchanges)
    assert len(bound_tables(compilation)) == len(FIELDS[policy.family][1])
    kinds = rns.NttTableAttr, rns.ParametersAttr, rns.ConversionAttr, rns.PermutationAttr
    assert all(bound_tables(compilation, kind) for kind in kinds)
    tables = bound_tables(compilation, kinds)
    for symbol, table in tables.items():
        original = table.clone()
        table.zero_()
        assert not exchange.agrees(executable), symbol
        table.copy_(original)
        assert exchange.agrees(executable), symbol


@pytest.mark.parametrize("isa", ["host", "scalar"])
def test_indices_out_of_range_stay_within_the_limb(isa, exchanges, monkeypatch):
    monkeypatch.setenv("FHELIUM_ISA", isa)
    exchange, compilation, executable = serve(INDEXED, exchanges)
    tables = [table for table in compilation.material_bindings.values() if table.dtype == torch.int32]
    assert len(tables) == 5
    for table in tables:
        original = table.clone()
        for index in -1, 64, 2**31 - 1, -(2**31):
            table.fill_(index)
            assert not exchange.agrees(executable)
        table.copy_(original)
    assert exchange.agrees(executable)


def test_link_refuses_a_table_in_standard_form(exchanges):
    compilation = build(ntt=COMPACT)
    standard = prepare(COMPACT, compilation.signature.parameters)
    compilation.material_bindings["table.compact.forward_twiddles"] = standard.forward_twiddles
    with pytest.raises(FheliumError, match=r"@table\.compact\.forward_twiddles .* Montgomery"):
        compilation.link(keys=exchanges[6].keys)


@pytest.mark.parametrize(("family", "count"), [("compact", 2), ("prepared", 2), ("radix", 8)])
def test_group_widths_share_their_tables_and_radices_do_not(family, count):
    resources = CkksDeviceResources()
    builds = [build(ntt=NttBackendPolicy(family, width), resources=resources) for width in (4, 8)]
    assert len({table.data_ptr() for each in builds for table in bound_tables(each).values()}) == count


# Selection


@pytest.fixture
def profile(tmp_path):
    def write(*timings):
        transforms = [dict(zip(("family", "width", "log_n", "time"), t, strict=True)) for t in timings]
        fields = {"ntt": 0.2, "term": 0.3, "sum": 0.5, "stream": 0.4, "transforms": transforms}
        (tmp_path / "profile.json").write_text(json.dumps(fields))
        return tmp_path / "profile.json"

    return write


@each(POLICIES)
def test_the_fastest_in_the_profile_is_chosen(policy, profile):
    target = profile(*((p.family, p.width, 12, 0.1 if p == policy else 0.2) for p in POLICIES))
    assert schedules(build(smallest_log_n(policy), target=target)) == {policy}


def test_the_timing_of_the_nearest_ring_counts(profile):
    target = profile(("compact", 4, 6, 0.1), ("compact", 4, 10, 0.9), ("indexed", 2, 8, 0.5))
    assert schedules(build(7, target=target)) == {NttBackendPolicy("compact", 4)}
    assert schedules(build(9, target=target)) == {NttBackendPolicy("indexed", 2)}


def test_the_profile_chooses_among_what_fits_and_is_allowed(profile):
    target = profile(("radix", 16, 6, 0.1), ("radix", 8, 6, 0.2), ("compact", 8, 6, 0.3))
    assert schedules(build(target=target)) == {NttBackendPolicy("radix", 8)}
    assert schedules(build(target=target, ntt=COMPACT)) == {NttBackendPolicy("compact", 8)}


@pytest.mark.parametrize(
    "timing",
    [("fourier", 4, 12, 0.1), ("compact", 3, 12, 0.1), ("compact", 4, 99, 0.1), ("compact", 4, 12, 0)],
)
def test_bad_timing(timing, profile):
    with pytest.raises(FheliumError, match="is not a profile"):
        build(target=profile(timing))
