"""Convolutions over any number of axes, each as one contraction."""

from collections.abc import Sequence

from fhelium.errors import FheliumError
from fhelium.frontend import linalg
from fhelium.frontend.linalg import loops, shape_of
from fhelium.frontend.ops.elementwise import add
from fhelium.frontend.ops.registry import Shape, converts
from fhelium.frontend.ops.windows import per_axis, slide
from fhelium.mlir import ir


@converts("conv1d", "conv2d", "conv3d", "convolution")
def _convolve(
    shape: Shape,
    input: ir.Value,
    weight: ir.Value,
    bias: ir.Value | None,
    stride: Sequence[int],
    padding: Sequence[int] | str,
    dilation: Sequence[int],
    groups: int,
    transposed: bool = False,
    output_padding: Sequence[int] = (),
) -> ir.Value:
    """y[n, o, p] = Σ over k and c of x[n, first(o) + c, p·stride + k·dilation - padding] · w[o, c, k]."""
    if transposed:
        raise FheliumError("a transposed convolution is not supported")
    outputs, inputs, *kernel = shape_of(weight)
    stride, dilation = (per_axis(option, len(kernel)) for option in (stride, dilation))
    if isinstance(padding, str):
        padding = [(k - 1) * d // 2 * (padding == "same") for k, d in zip(kernel, dilation, strict=True)]
    padded, window = slide(input, shape, kernel, stride, per_axis(padding, len(kernel)), dilation)

    axis, indices = len(shape) - len(kernel) - 1, list(window)
    *taps, channel = loops(len(shape) + len(kernel) + 1)[len(shape) :]
    output = indices[axis]
    group = ir.AffineExpr.get_floor_div(output, outputs // groups)
    indices[axis] = group * inputs + channel if groups > 1 else channel
    result = linalg.contract([(padded, indices), (weight, [output, channel, *taps])], shape, len(kernel) + 1)
    return result if bias is None else add(shape, result, linalg.gather((bias, [output]), shape))
