"""Domains, guards and the error budget of the polynomials that stand in for functions."""

import pytest
import torch
from support import Deployment, assert_within, uniform
from torch import nn

import fhelium
from fhelium import FheliumError, Secret
from fhelium.compile import load_compilation, save_compilation


def build_on(function, low, high, count=2001, **options):
    """On a grid that fills the range."""
    x = torch.linspace(low, high, count, dtype=torch.float64)
    return fhelium.build(function, Secret(x, range=(low, high)), **options), x


@pytest.mark.parametrize(
    ("function", "low", "high", "tolerance", "method"),
    [
        (torch.tanh, -8, 5, 1e-8, "series"),
        (torch.log, 0.1, 9, 1e-6, "series"),
        (torch.relu, -3, 2, 1e-2, "series"),
        (torch.relu, -3, 2, 1e-4, "sign"),
        (lambda x: x.tanh().relu(), -3, 3, 1e-4, "sign"),
        (lambda x: x.clamp(-1, 0.5), -3, 2, 3e-5, "sign"),
        (torch.reciprocal, 0.01, 50, 1e-6, "iteration"),
        (lambda x: 3 / x, -50, -0.01, 1e-4, "iteration"),
        (torch.rsqrt, 1e-4, 9, 1e-5, "iteration"),
        (torch.sqrt, 0, 9, 3e-5, "iteration"),
    ],
)
def test_each_method_is_right_on_its_whole_domain(function, low, high, tolerance, method):
    compilation, x = build_on(function, low, high, tolerance=tolerance)
    (fit,) = compilation.report.approximations
    assert (fit.method, fit.guarded) == (method, False)
    assert fit.low <= low < high <= fit.high
    assert (compilation.simulate(x) - function(x)).abs().max() <= fit.error
    assert fit.error <= 0.7 * tolerance * function(x).abs().max()
    assert_within(compilation.reference(x), function(x), 1e-10)


@pytest.mark.parametrize(
    ("function", "low", "high", "tolerance"),
    [(torch.relu, -3, 2, 3e-4), (torch.reciprocal, 0.01, 50, 1e-3), (torch.rsqrt, 1e-3, 9, 1e-3)],
)
def test_compositions_decrypt_within_the_tolerance(function, low, high, tolerance):
    compilation, x = build_on(function, low, high, tolerance=tolerance)
    assert compilation.report.approximations[0].method != "series"
    assert_within(Deployment(compilation)(x), function(x), tolerance)


def test_a_series_takes_the_least_depth_of_its_degree():
    for tolerance in 1e-2, 1e-4, 1e-6, 1e-8:
        report = build_on(torch.sigmoid, -7, 9, 64, tolerance=tolerance)[0].report
        (fit,) = report.approximations
        assert fit.depth == fit.degree.bit_length()
        assert report.depth == fit.depth + 1  # One more scales the input.


def test_scaling_to_the_domain_is_folded_into_the_layers():
    model = nn.Sequential(nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 8), nn.Sigmoid()).double()
    report = fhelium.build(lambda x: model(x) * 0.3, uniform(8)).report
    assert report.depth == 2 + sum(fit.depth for fit in report.approximations)


def test_a_chain_is_one_function():
    report = build_on(lambda x: x / (1 + torch.exp(-x)) * 0.5 + 1, -4, 4, 64)[0].report
    assert [fit.function for fit in report.approximations] == ["exp, div"]


def test_a_long_chain_is_cut_and_stays_right():
    def iterate(x):
        for _ in range(50):
            x = torch.sin(x) * 0.99 + 0.01
        return x

    compilation, x = build_on(iterate, -1, 1, 64)
    assert len(compilation.report.approximations) > 1
    assert_within(compilation.simulate(x), iterate(x))


def test_empty_slots_stay_zero():
    """exp(0) in the padding would be summed too."""
    x = uniform(5)
    assert_within(Deployment(fhelium.build(lambda x: x.exp().sum(), x))(x), x.exp().sum())


def test_leftovers_do_not_reach_a_polynomial():
    layout = "#rotom.layout<n = 64, dims = [[0:4], [1:16]]>"
    gapped = "#rotom.layout<n = 64, dims = [[0:4], [G:16]]>"
    x = uniform(4, 16, low=-0.1, high=0.1) + torch.tensor([-1.0, 1] * 2)[:, None] * torch.linspace(-1, 1, 16)

    def model(x):
        return fhelium.pin(fhelium.pin(x.sum(1), gapped).mul(4).tanh(), gapped)

    calibration = [x + uniform(4, 16) * 0.01 for _ in range(64)]
    compilation = fhelium.build(model, Secret(x, layout=layout), calibration=calibration)
    assert_within(Deployment(compilation)(x), model(x))


def test_errors_that_add_up_are_budgeted():
    """All operands are near the corner, where a polynomial errs to one side."""
    x = uniform(500) * 0.002 + torch.eye(500)[0]
    compilation = fhelium.build(lambda x: x.relu().sum(), x, tolerance=1e-2)
    assert_within(compilation.simulate(x), x.relu().sum(), 1e-2)


@pytest.fixture(scope="module")
def calibrated():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(64, 3, bias=False), nn.Tanh()).double().requires_grad_(False)
    calibration = [uniform(64) for _ in range(100)]
    return model, Deployment(
        fhelium.build(model, Secret(uniform(64), range=(-50, 50)), calibration=calibration)
    )


def test_a_guard_passes_all_of_its_domain_and_nothing_else(calibrated):
    model, run = calibrated
    (fit,) = run.compilation.report.approximations
    assert fit.guarded
    row = model[0].weight[1]
    for end in fit.low, fit.high:
        to_end = row / row.dot(row) * end
        assert_within(run(to_end * 0.99), model(to_end * 0.99))
        for evaluate in run, run.compilation.simulate:
            with pytest.raises(FheliumError, match=r"module '1' \(Tanh\).*operand reached .*calibration"):
                evaluate(to_end * 1.02)


def test_a_guard_catches_a_polynomial_that_overflows(calibrated):
    model, run = calibrated
    with pytest.raises(FheliumError, match="results are void"):
        run(50 * model[0].weight[0].sign())


def test_the_first_domain_that_is_left_is_named():
    model = nn.Sequential(nn.Linear(16, 16), nn.GELU(), nn.Linear(16, 4), nn.Sigmoid()).double()
    calibration = [uniform(16) for _ in range(64)]
    run = Deployment(fhelium.build(model, Secret(uniform(16), range=(-99, 99)), calibration=calibration))
    with pytest.raises(FheliumError, match="GELU"):
        run(99 * uniform(16))


def test_a_saved_compilation_keeps_its_guard_and_its_report(calibrated, tmp_path):
    model, run = calibrated
    save_compilation(run.compilation, tmp_path / "saved", materials=True)
    loaded = load_compilation(tmp_path / "saved")
    assert loaded.report == run.compilation.report
    with pytest.raises(FheliumError, match="Tanh"):
        Deployment(loaded)(50 * model[0].weight[0].sign())


def test_the_report_accounts_for_the_tolerance():
    model = nn.Sequential(nn.Linear(8, 8), nn.SiLU(), nn.Linear(8, 2), nn.Sigmoid()).double()
    report = fhelium.build(model, uniform(8)).report
    polynomials, noise = map(sum, zip(*report.error_budget.values(), strict=True))
    assert 0 < polynomials <= 0.7
    assert noise == pytest.approx(report.estimated_errors[0] / report.allowed_errors[0])
    layers = [where.partition(" at ")[0] for where in report.error_budget]
    assert layers[:3] == ["encryption", "module '0' (Linear)", "module '1' (SiLU)"]
    assert all(str(fit) in str(report) for fit in report.approximations)


def test_weights_that_outgrow_a_proven_domain_ask_for_a_rebuild():
    weight, x = uniform(4, 8), uniform(8)
    run = Deployment(fhelium.build(lambda x: (weight @ x).tanh(), x))
    weight *= 1.02
    assert_within(run(x), (weight @ x).tanh())
    weight *= 1.5
    with pytest.raises(FheliumError, match=r"can leave \[.*rebuild"):
        run(x)


def test_weights_that_magnify_the_error_of_a_polynomial_ask_for_a_rebuild():
    weight, x = torch.tensor([1.0, 1.0], dtype=torch.float64), torch.tensor([0.9, 0.8], dtype=torch.float64)
    run = Deployment(fhelium.build(lambda x: weight @ x.relu(), Secret(x, range=(-1, 1)), tolerance=1e-2))
    weight[1] = -1
    with pytest.raises(FheliumError, match="rebuild"):
        run(x)


def test_wide_bounds_ask_for_a_calibration_which_then_serves():
    layers = [nn.Linear(256, 256) for _ in range(4)]
    model = nn.Sequential(*(each for layer in layers for each in (layer, nn.Softplus()))).double()
    x = Secret(uniform(256), range=(-30, 30))
    with pytest.raises(FheliumError, match=r"Softplus.*too wide.*calibration="):
        fhelium.build(model, x)
    compilation = fhelium.build(model, x, calibration=[uniform(256) for _ in range(32)])
    other = uniform(256)
    assert_within(compilation.simulate(other), model(other).detach())


def test_a_chain_that_is_too_short_names_calibration():
    config = fhelium.CkksConfig(14, [50, 40, 40])
    with pytest.raises(FheliumError, match=r"needs \d+ level.*calibration="):
        fhelium.build(torch.relu, uniform(8), config=config)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (torch.log, "undefined"),
        (torch.reciprocal, "undefined"),
        (lambda x: torch.where(x > 0.7, x, 0), "jumps at 0.7"),
    ],
)
def test_a_function_that_breaks_down_in_range_is_refused(function, message):
    with pytest.raises(FheliumError, match=message):
        fhelium.build(function, uniform(8, low=0.5))


@pytest.mark.parametrize("spread", [1, 12])
@pytest.mark.parametrize("function", [torch.softmax, torch.log_softmax])
def test_softmax_of_close_and_of_distant_scores(function, spread):
    scores = [torch.randn(2, 10, dtype=torch.float64) * spread / 3 for _ in range(80)]
    compilation = fhelium.build(lambda x: function(x, 1), scores[0], calibration=scores[:64], tolerance=1e-2)
    for x in scores[64:]:
        error = (compilation.simulate(x) - function(x, 1)).abs().max()
        assert error <= compilation.report.allowed_errors[0]


def test_the_softmax_of_a_confident_classifier_needs_no_more_than_double_precision():
    scores = torch.randn(101, 10, dtype=torch.float64) * 5
    compilation = fhelium.build(lambda x: x.softmax(0), scores[0], calibration=list(scores))
    assert_within(compilation.simulate(scores[1]), scores[1].softmax(0))


def test_a_guard_stops_before_a_corner_just_past_its_domain():
    typical = list(uniform(200, 16, low=0.17, high=1.17))
    compilation = fhelium.build(torch.relu, typical[0], calibration=typical)
    assert compilation.report.approximations[0].degree == 1
    with pytest.raises(FheliumError, match=r"reached -0\.05"):
        Deployment(compilation)(torch.full((16,), -0.05))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: torch.where((x - 0.3) ** 2 < 1e-10, x + 1, x), "jumps at 0.3"),
        (lambda x: x.tanh() + torch.exp(-(((x - 0.3) * 1e5) ** 2)), "no polynomial"),
        (lambda x: x + torch.tanh((x - 0.3) * 1e6) - torch.tanh((x - 0.30001) * 1e6), "no polynomial"),
    ],
)
def test_a_narrow_feature_does_not_slip_through_a_grid(function, message):
    with pytest.raises(FheliumError, match=message):
        fhelium.build(function, uniform(4))


def test_simulate_refuses_an_input_that_no_polynomial_covers():
    with pytest.raises(FheliumError, match="outside its range"):
        fhelium.build(torch.tanh, uniform(4)).simulate(torch.full((4,), 2.4))


@pytest.mark.parametrize("classes", [1, 3])
def test_inputs_on_a_decision_boundary_that_the_calibration_avoids(classes):
    layers = nn.Sequential(nn.Linear(4, 8), nn.GELU(), nn.Linear(8, classes)).double().requires_grad_(False)
    layers[2].weight *= 20
    pool = torch.randn(4000, 4, dtype=torch.float64)
    layers[2].bias -= layers(pool).median(0).values
    model = nn.Sequential(layers, nn.Sigmoid() if classes == 1 else nn.Softmax(-1))
    by_doubt = pool[(model(pool) * (1 - model(pool))).sum(1).argsort()]
    compilation = fhelium.build(model, by_doubt[0], calibration=list(by_doubt[:200]))
    for x in by_doubt[-20:]:
        assert (compilation.simulate(x) - model(x)).abs().max() <= 0.7 * compilation.report.allowed_errors[0]


@pytest.mark.parametrize("count", [4, 40])
def test_features_of_very_different_sizes(count):
    scale, layer = 10 ** torch.linspace(-2, 3, 8), nn.Linear(8, 3).requires_grad_(False)
    samples = list((torch.randn(count, 8) * 0.3 + 1) * scale)

    def model(x):
        return layer((x / scale - 1) / 0.3).exp().softmax(0)

    assert_within(
        fhelium.build(model, samples[0], calibration=samples).simulate(samples[1]), model(samples[1])
    )


def test_a_constant_input_does_not_spoil_a_calibration():
    samples = [(uniform(8, low=0.5, high=1.5), torch.ones(8, dtype=torch.float64)) for _ in range(32)]
    compilation = fhelium.build(lambda x, mask: x.log() * mask, *samples[0], calibration=samples)
    assert_within(compilation.simulate(*samples[1]), samples[1][0].log())


def test_a_range_that_a_file_claims_for_an_op_is_not_believed(tmp_path):
    (tmp_path / "claim.mlir").write_text("""
      func.func @f(%x: f64 {secret.secret}, %y: f64 {secret.secret}) -> f64 {
        %sum = arith.addf %x, %y {material.range = #material.range<-1.0, 1.0>} : f64
        %z = math.tanh %sum : f64
        return %z : f64
      }""")
    x = torch.tensor(0.75, dtype=torch.float64)
    assert_within(fhelium.build(tmp_path / "claim.mlir").simulate(x, x), (x + x).tanh())
