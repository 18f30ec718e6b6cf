"""Saved compilations."""

import os
import pickle
import resource
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch
from support import Deployment, Square, assert_within, bound_weights, uniform
from torch import nn

import fhelium
from fhelium import CkksConfig, FheliumError, Public, inspect_compilation, load_compilation, save_compilation
from fhelium.compile import capture, default_pipeline, prepare_material_bindings
from fhelium.files import VERSION, read_file, write_file

CONFIG = CkksConfig(8, [50, 40, 40, 40], insecure=True)
WEIGHTS = "0.weight", "0.bias", "2.weight", "2.bias"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.fhelium"


@pytest.fixture(scope="module")
def built():
    """A model, its example and its compilation, which no test changes."""
    torch.manual_seed(0)
    model, x = nn.Sequential(nn.Linear(8, 4), Square(), nn.Linear(4, 2)).double(), uniform(8)
    return model, x, fhelium.build(model, x, config=CONFIG)


@pytest.fixture
def compilation(built):
    return built[2]


def reload(compilation, path, **options):
    save_compilation(compilation, path, **options)
    return load_compilation(path)


def holds(path, tensor):
    """Whether any one of the numbers is in the file."""
    content = path.read_bytes()
    return any(number.tobytes() in content for number in tensor.detach().numpy().flat)


def copy_weights(model):
    return {name: weight.clone() for name, weight in model.state_dict().items()}


# What goes into the file


def test_by_default_the_file_holds_no_data(built, path):
    model, x, _ = built
    calibration = uniform(8)
    compilation = fhelium.build(model, x, calibration=[(calibration,)], config=CONFIG)
    keys = fhelium.Client(compilation.signature).evaluation_keys()
    assert prepare_material_bindings(compilation, keys=keys) == ()
    # The largest magnitude in a tensor is a fact that the program states.
    private = [t[t.abs() < t.abs().max()] for t in (x, calibration, *model.parameters())]
    private += [key.rows[0] for key in keys.values()]

    save_compilation(compilation, path)
    assert not any(holds(path, tensor) for tensor in private)
    assert all(name.startswith("program/") for name in safetensors.torch.load_file(path))
    save_compilation(compilation, path, materials=True, examples=True)
    assert all(holds(path, tensor) for tensor in private)


def test_all_materials(built, path):
    _, x, compilation = built
    loaded = reload(compilation, path, materials=True)
    assert set(inspect_compilation(path).included) == compilation.material_bindings.keys()
    for symbol, tensor in compilation.material_bindings.items():
        torch.testing.assert_close(loaded.material_bindings[symbol], tensor, rtol=0, atol=0)
    assert not holds(path, x[x.abs() < x.abs().max()])


def test_listed_materials(built, path):
    model, _, compilation = built
    loaded = reload(compilation, path, materials=iter(["0.weight", "2.bias"]))
    assert bound_weights(loaded).keys() == {"0.weight", "2.bias"}
    assert holds(path, model[0].weight)
    assert model[2].weight.detach().numpy().tobytes() not in path.read_bytes()


def test_a_view_is_saved_without_the_rest_of_its_storage(path):
    whole, x = uniform(8, 8), uniform(8)
    compilation = fhelium.build(lambda x, w: w @ x, x, Public(whole[:, :4].T), config=CONFIG)
    assert_within(Deployment(reload(compilation, path, materials=True))(x), whole[:, :4].T @ x)
    assert not holds(path, whole[:, 4:])


@pytest.mark.parametrize(
    ("materials", "message"),
    [
        ("0.weight", "True, False or a list of symbols"),
        (1, "True, False or a list of symbols"),
        (["0.weight", "absent", "key.relinearize"], r"material\(s\) @absent, @key\.relinearize$"),
    ],
)
def test_bad_materials(materials, message, compilation, path):
    with pytest.raises(FheliumError, match=message):
        save_compilation(compilation, path, materials=materials)
    assert not path.exists()


def test_arguments_in_the_wrong_order(compilation, path):
    with pytest.raises(FheliumError, match="takes a Compilation and a path"):
        save_compilation(path, compilation)


@pytest.mark.parametrize(
    ("options", "mode"),
    [
        ({}, 0o644),
        ({"materials": True}, 0o600),
        ({"materials": ["0.bias"]}, 0o600),
        ({"examples": True}, 0o600),
    ],
)
def test_only_the_owner_may_read_a_file_with_data(options, mode, compilation, path):
    path.touch()
    path.chmod(0o666)
    umask = os.umask(0o022)
    try:
        save_compilation(compilation, path, **options)
    finally:
        os.umask(umask)
    assert stat.S_IMODE(path.stat().st_mode) == mode
    assert list(path.parent.iterdir()) == [path]


def test_inspect(compilation, path):
    save_compilation(compilation, str(path), materials=["0.bias"], examples=True)
    info = inspect_compilation(str(path))
    assert (info.version, info.level, info.included, info.has_examples) == (VERSION, "rns", ("0.bias",), True)
    described = compilation.program.material_descriptions
    assert {*WEIGHTS[2:], "0.weight", "key.relinearize", "table.parameters"} <= set(info.omitted)
    assert "0.bias" not in info.omitted
    assert str(info.material_descriptions) == str(described)
    assert str(info.report) == str(compilation.report)
    assert "included        0.bias\n" in str(info)

    save_compilation(compilation, path)
    info = inspect_compilation(path)
    assert (info.included, info.has_examples) == ((), False)
    assert "included        no materials\n" in str(info) and "examples        omitted\n" in str(info)


# What comes back


def test_the_program_comes_back(built, path):
    _, x, compilation = built
    loaded = reload(reload(compilation, path, materials=WEIGHTS), path, materials=WEIGHTS)
    assert str(loaded.program) == str(compilation.program)
    assert loaded.remarks == compilation.remarks != ()
    assert torch.equal(loaded.simulate(x), compilation.simulate(x))
    assert torch.equal(loaded.reference(x), compilation.reference(x))

    original = Deployment(compilation)
    request = original.client.encrypt(x)
    responses = [
        run(request).tensors[0].tolist() for run in (original.executable, loaded.link(original.keys))
    ]
    assert responses[0] == responses[1]


def test_the_interface_comes_back(path):
    def function(a, public, b):
        return a * b + public, (a * a).sum()

    a, public, b = uniform(2, 4).float(), uniform(4).float(), uniform(4).float()
    loaded = reload(fhelium.build(function, a, Public(public), b, config=CONFIG), path, materials=True)
    assert_within(Deployment(loaded)(a, b), function(a, public, b))


def test_a_loaded_compilation_does_not_need_its_file(built, path):
    model, x, compilation = built
    loaded = reload(compilation, path, materials=True)
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
    assert_within(Deployment(loaded)(x), model(x))


SERVER = """
import pickle, sys, fhelium
x, request = pickle.load(sys.stdin.buffer)
plain, keyed = map(fhelium.load_compilation, sys.argv[1:])
client = fhelium.Client(plain.signature)
y = client.decrypt(plain.link(keys=client.evaluation_keys())(client.encrypt(x)))
pickle.dump((y, keyed.link()(request)), sys.stdout.buffer)
"""


def test_in_another_process_with_new_keys_and_with_bound_ones(built, tmp_path):
    model, x, compilation = built
    plain, keyed = tmp_path / "plain", tmp_path / "keyed"
    client, loaded = fhelium.Client(compilation.signature), reload(compilation, plain, materials=WEIGHTS)
    prepare_material_bindings(loaded, keys=client.evaluation_keys())
    save_compilation(loaded, keyed, materials=True)
    assert inspect_compilation(keyed).omitted == ()
    done = subprocess.run(
        [sys.executable, "-c", SERVER, plain, keyed],
        input=pickle.dumps((x, client.encrypt(x))),
        stdout=subprocess.PIPE,
        check=True,
        timeout=120,
    )
    y, response = pickle.loads(done.stdout)
    assert_within((y, client.decrypt(response)), (model(x), model(x)))


def test_a_file_of_version_1():
    """It holds (w @ x + 0.5)², with w as its one material. Later releases must still run it."""
    path = Path(__file__).parent / "data" / "version1.fhelium"
    info, x = inspect_compilation(path), uniform(8)
    assert (info.version, info.included) == (1, ("arg1",))
    weight = torch.arange(32, dtype=torch.float64).view(4, 8) / 32 - 0.5
    assert_within(Deployment(load_compilation(path))(x), (weight @ x + 0.5) ** 2)


# Weights that are bound after loading


def test_omitted_weights_are_named(compilation, path):
    with pytest.raises(FheliumError, match=r"no Tensor is bound to the material\(s\) @0\.bias, @2\.weight;"):
        Deployment(reload(compilation, path, materials=["0.weight", "2.bias"]))


def test_equal_weights_are_accepted(built, path):
    model, x, compilation = built
    loaded = reload(compilation, path)
    loaded.material_bindings |= copy_weights(model)
    assert_within(Deployment(loaded)(x), model(x))


def test_changed_weights_are_refused_without_the_examples(built, path):
    model, x, compilation = built
    loaded = reload(compilation, path)
    loaded.material_bindings |= copy_weights(model)
    run = Deployment(loaded)
    loaded.material_bindings["2.bias"] += 1e-9
    for use in lambda: run(x), lambda: Deployment(loaded):
        with pytest.raises(FheliumError, match=r"@2\.bias changed.*saved without its examples"):
            use()


def test_changed_weights_are_checked_again_with_the_examples(built, path):
    model, x, compilation = built
    loaded = reload(compilation, path, examples=True)
    loaded.material_bindings |= copy_weights(model)
    loaded.material_bindings["2.bias"] += 0.125
    assert_within(Deployment(loaded)(x), model(x) + 0.125)
    for symbol in "2.weight", "2.bias":
        loaded.material_bindings[symbol] *= 1e-12
    with pytest.raises(FheliumError, match=r"@2\.weight, @2\.bias changed .* tolerance"):
        Deployment(loaded)


def test_weights_that_changed_before_saving_are_not_taken_as_checked(path):
    weight = uniform(4, 8)
    compilation = fhelium.build(lambda x: weight @ x, uniform(8), config=CONFIG)
    weight *= 1e9
    with pytest.raises(FheliumError, match="rebuild"):
        Deployment(reload(compilation, path, materials=True))


def test_examples_cannot_be_saved_once_they_are_gone(compilation, path):
    with pytest.raises(FheliumError, match="loaded without its examples"):
        save_compilation(reload(compilation, path), path, examples=True)


DERIVATIONS = {
    "exp": lambda w: w.exp(),
    "inverse": lambda w: torch.linalg.inv(w + 4 * torch.eye(4, dtype=w.dtype)),
    "casts": lambda w: w.half().double() + (3 * w).to(torch.int32),
    "arange": lambda w: (w * torch.arange(4)).sin(),
    "sort": lambda w: w.sort(dim=1, descending=True).values + w.max(dim=0).indices,
    "qr": lambda w: torch.linalg.qr(w).R - torch.linalg.qr(w).Q,
    "infinity": lambda w: w.masked_fill(torch.ones(4, 4, dtype=torch.bool).triu(1), -torch.inf).softmax(1),
    "string option": lambda w: nn.functional.gelu(w, approximate="tanh"),
    "complex": lambda w: (w * 2j).exp().real,
    "indexing": lambda w: w[:, w[0].argsort()],
}


@pytest.mark.parametrize("name", DERIVATIONS)
def test_derived_weights_follow_the_binding(name, path):
    def function(x, weight):
        return DERIVATIONS[name](weight) @ x

    x, weight, other = uniform(4), uniform(4, 4), uniform(4, 4)
    compilation = fhelium.build(function, x, Public(weight), config=CONFIG)
    assert compilation.derivation.results
    (symbol,) = bound_weights(compilation)
    loaded = reload(compilation, path, examples=True)
    for bound in weight, other:
        loaded.material_bindings[symbol] = bound
        assert_within(Deployment(loaded)(x), function(x, bound))


def test_an_operator_from_outside_torch_is_not_saved(path):
    @torch.library.custom_op("test_persistence::double", mutates_args=())
    def double(weight: torch.Tensor) -> torch.Tensor:
        return 2 * weight

    double.register_fake(torch.empty_like)
    compilation = fhelium.build(lambda x, w: double(w) * x, uniform(4), Public(uniform(4)), config=CONFIG)
    with pytest.raises(FheliumError, match="not one of torch's own operators"):
        save_compilation(compilation, path)
    assert not path.exists()


# Part of the way


def test_saved_after_every_pass(built, path):
    model, x, whole = built
    compilation, levels = capture(model, x), set()
    for each in default_pipeline(config=CONFIG):
        compilation = reload(compilation, path, materials=WEIGHTS, examples=True)
        assert inspect_compilation(path).level == compilation.program.level
        levels.add(compilation.program.level)
        each.run(compilation)
    assert levels == {"tensor", "rotom", "fhe", "rns"}
    assert str(compilation.report) == str(whole.report)
    assert_within(Deployment(compilation)(x), model(x))


def test_finished_without_the_examples_once_they_are_measured(built, path):
    model, x, _ = built
    first, rest = default_pipeline(config=CONFIG).split_after("fhelium-select-slots")
    compilation = capture(model, x)
    first.run(compilation)
    loaded = reload(compilation, path)
    with pytest.raises(FheliumError, match="run the rest of the pipeline"):
        loaded.link()
    loaded.material_bindings |= copy_weights(model)
    rest.run(loaded)
    assert_within(Deployment(loaded)(x), model(x))


def test_measuring_needs_the_examples(built, path):
    model, x, _ = built
    loaded = reload(capture(model, x), path, materials=True)
    assert inspect_compilation(path).report is None
    with pytest.raises(FheliumError, match="examples"):
        default_pipeline(config=CONFIG).run(loaded)


# Bad files


def assert_refused(path, message):
    for read in load_compilation, inspect_compilation:
        with pytest.raises(FheliumError, match=message) as error:
            read(path)
        assert path.name in str(error.value)


@pytest.fixture
def content(compilation, path):
    save_compilation(compilation, path, materials=WEIGHTS, examples=True)
    return path.read_bytes()


def test_wrong_length(content, path):
    for changed in (
        b"",
        content[:4],
        content[:100],
        content[: len(content) // 2],
        content[:-1],
        content + b"\0",
    ):
        path.write_bytes(changed)
        assert_refused(path, "cut short or damaged")
        assert path.read_bytes() == changed


def test_flipped_bits(content, path):
    header = 8 + int.from_bytes(content[:8], "little")
    for position in (*range(8), *range(8, header, header // 150), *range(header, len(content), 257), -1):
        changed = bytearray(content)
        changed[position] ^= 1 << position % 8
        path.write_bytes(changed)
        assert_refused(path, "damaged|is not a Fhelium compilation|has format version")


FOREIGN = {
    "text": lambda path: path.write_text("func.func @f() { return }"),
    "pickle": lambda path: torch.save({"weight": torch.ones(3)}, path),
    "safetensors": lambda path: safetensors.torch.save_file({"weight": torch.ones(3)}, path),
    "another kind": lambda path: write_file(path, "request", {}, {}, is_private=False),
}


@pytest.mark.parametrize("kind", FOREIGN)
def test_foreign_file(kind, path):
    FOREIGN[kind](path)
    assert_refused(path, "is not a Fhelium compilation")


def test_newer_version(content, path):
    with safetensors.safe_open(path, "pt") as file:
        metadata = file.metadata() | {"version": str(VERSION + 1)}
    safetensors.torch.save_file(safetensors.torch.load(content), path, metadata)
    assert_refused(path, f"has format version {VERSION + 1}, but this Fhelium reads .*{VERSION}; upgrade")


def derivation_of(op):
    return {"derivation": {"nodes": [{"op": op, "args": [], "kwargs": {}, "origin": ""}], "results": {}}}


@pytest.mark.parametrize(
    "change",
    [{"inputs": None}, {"results": [[[2], "torch.load"]]}]
    + [derivation_of(op) for op in ("aten.unheard_of.default", "aten.from_file.default", "os.path.join")],
)
def test_a_sound_file_with_a_header_that_makes_no_sense(change, content, path):
    header, tensors = read_file(path, "compilation")
    write_file(path, "compilation", header | change, tensors, is_private=False)
    assert_refused(path, "is not a compilation that this Fhelium can read")


def test_missing_file_and_folder(path):
    assert_refused(path, "cannot read .*No such file")
    path.mkdir()
    assert_refused(path, "cannot read .*Is a directory")


@pytest.mark.parametrize("bad", [None, 3, "", "a\0b"])
def test_not_a_path(bad, compilation):
    for use in load_compilation, inspect_compilation, lambda path: save_compilation(compilation, path):
        with pytest.raises(FheliumError, match="is not the path of a file"):
            use(bad)


@pytest.mark.parametrize(
    "target", ["absent/model", "folder", "folder/file/model", "long" * 100], ids=lambda t: t[:20]
)
def test_unwritable_target(target, compilation, tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "file").write_text("kept")
    with pytest.raises(FheliumError, match=f"cannot write .*{target}: "):
        save_compilation(compilation, tmp_path / target)
    assert set(tmp_path.rglob("*")) == {folder, folder / "file"}
    assert (folder / "file").read_text() == "kept"


def test_a_write_that_fails_halfway_keeps_the_old_file(compilation, content, path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(FheliumError, match=r"cannot write .*File too large"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        try:
            save_compilation(compilation, path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == content
