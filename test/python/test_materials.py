"""Declaring, describing and providing materials, and what linking asks of them."""

import numpy as np
import pytest
import torch
from support import Deployment, assert_within, uniform

import fhelium
from fhelium import CkksConfig, FheliumError
from fhelium import compile as fc
from fhelium.backend import NttBackendPolicy
from fhelium.mlir import ir
from fhelium.mlir.dialects import fhe, material, rns

CONFIG = CkksConfig(8, [50, 40, 40], p_bits=[50], insecure=True)
WEIGHT, X = torch.linspace(0.5, 1, 128, dtype=torch.float64), torch.linspace(-1, 1, 128, dtype=torch.float64)
KEYS = "key.relinearize", "key.rotate.1"
TWIDDLES = "table.prepared.forward_twiddles"


def function(x):
    return x.roll(-1) * x * WEIGHT


def build(**options):
    return fhelium.build(function, X, config=CONFIG, **options)


def kinds_of(compilation, symbols):
    descriptions = compilation.program.material_descriptions
    return {type(descriptions[symbol]) for symbol in symbols}


def run_bound(compilation, client):
    """With no keys but those in the bindings."""
    return client.decrypt(compilation.link()(client.encrypt(X)))


@pytest.fixture(scope="module")
def client():
    return fhelium.Client(build().signature)


@pytest.fixture(scope="module")
def keys(client):
    return client.evaluation_keys()


# Declarations


def test_everything_numerical_is_a_described_material(keys):
    compilation = build()
    assert compilation.material_bindings["WEIGHT"] is WEIGHT
    assert fc.prepare_material_bindings(compilation, keys=keys) == ()
    descriptions = compilation.program.material_descriptions
    assert kinds_of(compilation, descriptions) == {
        fhe.KeyAttr,
        fhe.CodecAttr,
        rns.ParametersAttr,
        rns.NttTableAttr,
        rns.ConversionAttr,
        rns.PermutationAttr,
    }
    assert all(isinstance(compilation.material_bindings[symbol], torch.Tensor) for symbol in descriptions)
    assert (descriptions["key.rotate.1"].step, descriptions["key.relinearize"].step) == (1, None)
    assert descriptions["table.parameters"].primes == descriptions[TWIDDLES].primes == CONFIG.qp_primes
    references = compilation.program.find("material.ref")
    assert all(isinstance(op, fc.MaterialRefOp) for op in references)
    assert descriptions.keys() <= {op.symbol.value for op in references}


def test_symbols_are_never_renumbered():
    compilation, seen = fc.capture(function, X), {}
    compilation.program.add_material("table.parameters", [3], description=fhe.RoundingAttr.get())
    assert compilation.program.add_material("table.parameters", [4]).symbol.value == "table.parameters_0"
    for each in fc.default_pipeline(config=CONFIG):
        each.run(compilation)
        now = {
            op.sym_name.value: (op.attributes["type"].value.shape, op.description)
            for op in compilation.program.find("material.declare")
        }
        assert seen.items() <= now.items()
        seen = now
    assert seen["table.parameters"][0] == [3]
    assert_within(Deployment(compilation)(X), function(X))


def test_whole_ops_have_their_operands_before_lowering():
    compilation = fc.capture(function, X)
    head, tail = fc.default_pipeline(config=CONFIG).split_after("select-ntt-implementations")
    head.run(compilation)
    (rotation,) = compilation.program.find("fhe.rotate")
    assert [name.value for name in rotation.names] == [
        "key.rotate.1",
        "parameters",
        "forward_twiddles",
        "inverse_twiddles",
    ]
    table = compilation.material_bindings[TWIDDLES]
    assert rns.ConversionAttr not in kinds_of(compilation, compilation.program.material_descriptions)

    tail.run(compilation)
    assert compilation.material_bindings[TWIDDLES] is table
    for name, operands in {
        "rns.convert": ["conversion"],
        "rns.intt": ["parameters", "inverse_twiddles"],
    }.items():
        assert {tuple(each.value for each in op.names) for op in compilation.program.find(name)} == {
            (*operands,)
        }
    assert {"table.mod_up", "table.mod_down"} <= compilation.material_bindings.keys()


def test_preparation_defers_until_there_are_parameters():
    compilation = fc.capture(function, X)
    head, tail = fc.default_pipeline(config=CONFIG).split_after("fhe-place-levels")
    head.append(fc.PrepareOperationOperandsPass(remarks=True), fc.SelectNttImplementationsPass())
    head.run(compilation)
    assert not compilation.program.material_descriptions
    assert any("'fhe.rotate' waits for the parameters" in remark for remark in compilation.remarks)
    tail.run(compilation)
    assert_within(Deployment(compilation)(X), function(X))


def test_one_op_is_pinned_and_the_rest_selected():
    def pin(compilation):
        compilation.program.find("fhe.rotate")[0].attributes["rns.schedule"] = NttBackendPolicy(
            "compact"
        ).to_attribute()

    compilation, pipeline = fc.capture(function, X), fc.default_pipeline(config=CONFIG)
    pipeline.insert_before("prepare-operation-operands", pin)
    pipeline.run(compilation)
    assert {op.attributes["rns.schedule"].family for op in compilation.program.find("rns.ntt")} == {
        "compact",
        "prepared",
    }
    assert_within(Deployment(compilation)(X), function(X))


def test_another_width_reuses_the_table_and_another_layout_is_refused():
    def forget_schedules(compilation):
        for op in (*compilation.program.find("rns.ntt"), *compilation.program.find("rns.intt")):
            del op.attributes["rns.schedule"]

    compilation = build(ntt=NttBackendPolicy("compact", 8))
    before = dict(compilation.material_bindings)
    forget_schedules(compilation)
    with pytest.raises(FheliumError, match=r"no NTT schedule under .*indexed.* reads the tables"):
        fc.SelectNttImplementationsPass(NttBackendPolicy("indexed")).run(compilation)
    fc.SelectNttImplementationsPass(NttBackendPolicy("compact", 4)).run(compilation)
    assert {op.attributes["rns.schedule"].width for op in compilation.program.find("rns.ntt")} == {4}
    assert set(compilation.find_unbound()) == set(KEYS)
    assert all(compilation.material_bindings[symbol] is tensor for symbol, tensor in before.items())
    assert_within(Deployment(compilation)(X), function(X))


# Providers


def test_each_provider_serves_its_own_kinds():
    compilation = build(resources=())
    assert compilation.material_bindings.keys() == {"WEIGHT"}
    left = fc.prepare_material_bindings(compilation, resources=fc.RnsContext(CONFIG))
    assert kinds_of(compilation, left) == {fhe.KeyAttr, fhe.CodecAttr, rns.NttTableAttr}
    misfits = [
        fc.NttContext(CONFIG, NttBackendPolicy("compact")),
        fc.NttContext(CkksConfig(8, [45], insecure=True)),
    ]
    assert fc.prepare_material_bindings(compilation, resources=misfits) == left
    left = fc.prepare_material_bindings(compilation, resources=[fc.NttContext(CONFIG), *misfits])
    assert kinds_of(compilation, left) == {fhe.KeyAttr, fhe.CodecAttr}
    assert set(fc.prepare_material_bindings(compilation, resources=fc.CkksDeviceResources(CONFIG))) == set(
        KEYS
    )
    assert_within(Deployment(compilation)(X), function(X))


def test_a_providers_tables_are_shared_and_steer_the_selection():
    resources = fc.CkksDeviceResources(CONFIG, NttBackendPolicy("indexed"))
    first, second = build(resources=resources), build(resources=resources)
    symbol = "table.indexed.forward_twiddles"
    provided = resources.provide(first.program.material_descriptions[symbol])
    assert first.material_bindings[symbol] is second.material_bindings[symbol] is provided


def test_only_absent_entries_are_filled(keys):
    class Untouchable:
        def __getattribute__(self, name):
            raise AssertionError(name)

    compilation, marker = build(), Untouchable()
    compilation.material_bindings.update({"key.rotate.1": marker, TWIDDLES: marker})
    assert (
        fc.prepare_material_bindings(compilation, resources=fc.CkksDeviceResources(), keys=dict(keys)) == ()
    )
    assert compilation.material_bindings["key.rotate.1"] is compilation.material_bindings[TWIDDLES] is marker


def test_no_key_is_made(monkeypatch):
    monkeypatch.setattr("fhelium.ckks.keys.SecretKey.__init__", None)
    assert set(fc.prepare_material_bindings(build(), resources=fc.CkksDeviceResources())) == set(KEYS)


@pytest.mark.parametrize(
    "offer",
    [
        lambda keys: keys,
        lambda keys: iter([*keys.values()] * 2),
        lambda keys: {symbol: key.rows for symbol, key in keys.items()},
        lambda keys: {f"mine {index}": key for index, key in enumerate(keys.values())},
    ],
    ids=["set", "iterable with repeats", "named tensors", "other names"],
)
def test_ways_to_offer_keys(offer, client, keys):
    compilation = build()
    assert fc.prepare_material_bindings(compilation, keys=offer(keys)) == ()
    assert all(compilation.material_bindings[symbol] is keys[symbol].rows for symbol in KEYS)
    assert_within(run_bound(compilation, client), function(X))


def test_ambiguous_and_unfitting_candidates_stay_unresolved(client, keys):
    compilation, second = build(resources=()), client.evaluation_keys()
    foreign = fhelium.Client(
        fhelium.build(function, X, config=CkksConfig(8, [49, 40, 40], insecure=True)).signature
    )
    unbound = compilation.find_unbound()
    assert fc.prepare_material_bindings(compilation, keys=foreign.evaluation_keys()) == unbound
    assert fc.prepare_material_bindings(compilation, resources=[fc.RnsContext(), fc.RnsContext()]) == unbound
    left = fc.prepare_material_bindings(compilation, keys=[*keys.values(), second["key.rotate.1"]])
    assert set(unbound) - set(left) == {"key.relinearize"}


def test_a_name_assigns_directly_by_symbol_or_label(keys):
    compilation = build()
    (declaration,) = (
        op for op in compilation.program.find("material.declare") if op.sym_name.value == KEYS[0]
    )
    declaration.label = ir.StringAttr.get("squares", declaration.context)
    swapped = {"squares": keys[KEYS[1]], KEYS[1]: keys[KEYS[0]]}
    assert fc.prepare_material_bindings(compilation, keys=swapped) == ()
    assert compilation.material_bindings[KEYS[0]] is keys[KEYS[1]].rows
    with pytest.raises(FheliumError, match=r"@key\.relinearize needs a key that relinearises"):
        compilation.link()


@pytest.mark.parametrize(
    "options", [{"resources": 3}, {"resources": fc.RnsContext}, {"keys": [torch.zeros(1)]}]
)
def test_bad_providers(options):
    with pytest.raises(FheliumError, match=next(iter(options))):
        fc.prepare_material_bindings(build(), **options)


# Placeholders

OPEN = """
material.declare @w : tensor<?x?xf64>
func.func @f(%x: tensor<4xf64> {secret.secret}) -> tensor<3xf64> {
  %w = material.ref @w : tensor<?x?xf64>
  %zero = tensor.empty() : tensor<3xf64>
  %y = linalg.matvec ins(%w, %x : tensor<?x?xf64>, tensor<4xf64>) outs(%zero : tensor<3xf64>) -> tensor<3xf64>
  return %y : tensor<3xf64>
}"""


def test_placeholders_take_the_facts_of_their_bindings():
    weight, x = uniform(4, 3, dtype=torch.float32).T, uniform(4)
    compilation = fc.capture(ir.Module.parse(OPEN, ir.Context()), x)
    fc.ResolveTensorPlaceholdersPass().run(compilation)
    assert "tensor<?x?xf64>" in str(compilation.program)
    compilation.material_bindings["w"] = weight
    fc.ResolveTensorPlaceholdersPass().run(compilation)
    kind = compilation.program.find("material.declare")[0].attributes["type"].value
    assert (kind.shape, kind.encoding) == (
        [3, 4],
        material.StorageAttr.get("float32", [1, 3], "cpu", context=kind.context),
    )
    assert compilation.material_bindings.keys() == {"w"}
    fc.default_pipeline().run(compilation)
    assert_within(Deployment(compilation)(x), weight.double() @ x)


def test_resolving_again_accepts_another_storage():
    compilation = build()
    compilation.material_bindings["WEIGHT"] = WEIGHT.float()
    with pytest.raises(
        FheliumError, match="@WEIGHT has dtype float32, but the program was prepared for float64"
    ):
        Deployment(compilation)
    fc.ResolveTensorPlaceholdersPass().run(compilation)
    assert_within(Deployment(compilation)(X), function(X))


def test_weights_may_arrive_after_the_build():
    module = ir.Module.parse(OPEN.replace("?x?", "3x4"), ir.Context())
    x, weight = torch.ones(4, dtype=torch.float64) - uniform(4).abs() / 4, uniform(3, 4, low=0.8)
    compilation = fhelium.build(module, fhelium.Secret(x, (-1, 1)))
    assert compilation.find_unbound()[0] == "w"
    compilation.material_bindings["w"] = weight
    assert_within(Deployment(compilation)(x), weight @ x)
    compilation.material_bindings["w"] = weight * 1e-9
    with pytest.raises(FheliumError, match=r"chosen without measuring.*rebuild"):
        Deployment(compilation)


# Linking


def test_every_missing_material_is_listed_at_once():
    compilation = build(resources=())
    del compilation.material_bindings["WEIGHT"]
    with pytest.raises(FheliumError) as error:
        compilation.link()
    assert {"WEIGHT", TWIDDLES, *KEYS} < set(compilation.find_unbound())
    assert all(f"@{symbol}" in str(error.value) for symbol in compilation.find_unbound())


def spread(tensor):
    return torch.stack([tensor, tensor], -1)[..., 0]


SPOILERS = {
    "shape": lambda t: torch.cat([t[:1], t]),
    "stride": spread,
    "dtype": lambda t: t.to(torch.int16),
    "device": lambda t: t.to("meta"),
    "Tensor": lambda t: t.numpy(),
}


@pytest.mark.parametrize("fault", SPOILERS)
@pytest.mark.parametrize(
    "symbol",
    ["WEIGHT", "key.rotate.1", TWIDDLES, "table.parameters", "table.mod_down", "table.codec.order.128"],
)
def test_a_wrong_tensor_is_named(symbol, fault, keys):
    compilation = build()
    fc.prepare_material_bindings(compilation, keys=keys)
    compilation.material_bindings[symbol] = SPOILERS[fault](compilation.material_bindings[symbol])
    with pytest.raises(FheliumError, match=f"@{symbol} .*{fault}"):
        compilation.link()


@pytest.mark.parametrize(
    "symbol", [TWIDDLES, "table.parameters", "table.mod_up", "table.permute.5", "table.codec.twist.128"]
)
def test_a_table_with_other_contents_is_named(symbol, keys):
    compilation = build()
    compilation.material_bindings[symbol] = compilation.material_bindings[symbol].flip(-1)
    with pytest.raises(FheliumError, match=f"@{symbol} does not hold the table"):
        compilation.link(keys=keys)


def test_a_computed_material_cannot_be_bound(keys):
    compilation = build()
    compilation.material_bindings["plaintext.0"] = torch.zeros(1)
    with pytest.raises(FheliumError, match=r"@plaintext\.0 is computed"):
        compilation.link(keys=keys)


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.set_(t.clone()),
        lambda t: setattr(t, "data", t.data.clone()),
        lambda t: t.resize_(1),
        lambda t: t.unsqueeze_(0),
    ],
)
@pytest.mark.parametrize("symbol", ["key.rotate.1", TWIDDLES, "table.codec.order.128"])
def test_storage_that_changes_after_linking(symbol, change):
    compilation = build()
    run = Deployment(compilation)
    change(run.keys[symbol].rows if symbol in run.keys else compilation.material_bindings[symbol])
    with pytest.raises(FheliumError, match=f"@{symbol} changed after linking"):
        run(X)


def test_a_weight_that_changes_its_shape_after_linking():
    weight = WEIGHT.clone()
    run = Deployment(fhelium.build(lambda x: x * weight, X, config=CONFIG))
    weight.resize_(2, 64)
    with pytest.raises(FheliumError, match=r"@weight has shape \[2, 64\]"):
        run(X)


def test_a_write_to_a_codec_table_is_seen():
    run = Deployment(build())
    table = run.compilation.material_bindings["table.codec.order.128"]
    table += 1000
    with pytest.raises(FheliumError, match="does not hold the table"):
        run(X)
    table -= 1000
    assert_within(run(X), function(X))


def test_keys_are_live_and_replacing_them_needs_a_relink(client, keys):
    compilation, other = build(), fhelium.Client(client.signature)
    bindings, theirs = compilation.material_bindings, other.evaluation_keys()
    copies = {symbol: keys[symbol].rows.clone() for symbol in KEYS}
    bindings.update(copies)
    executable = compilation.link()

    bindings.update({symbol: theirs[symbol].rows for symbol in KEYS})
    assert_within(client.decrypt(executable(client.encrypt(X))), function(X))
    assert_within(run_bound(compilation, other), function(X))

    copies[KEYS[0]].copy_(theirs[KEYS[0]].rows)
    with pytest.raises(FheliumError, match="belongs to client"):
        executable(client.encrypt(X))
    copies[KEYS[1]].copy_(theirs[KEYS[1]].rows)
    assert_within(other.decrypt(executable(other.encrypt(X))), function(X))
    with pytest.raises(FheliumError, match="encrypted under the key of client"):
        executable(client.encrypt(X))


def test_linking_changes_nothing_and_later_passes_change_no_executable(client, keys):
    compilation = build()
    text, bindings = str(compilation.program), dict(compilation.material_bindings)
    executable, request = compilation.link(keys=keys), client.encrypt(X)
    assert (str(compilation.program), compilation.material_bindings.keys()) == (text, bindings.keys())
    before = executable(request).tensors[0].copy()
    compilation.material_bindings.clear()
    compilation.program.entry.erase()
    assert np.array_equal(executable(request).tensors[0], before)
