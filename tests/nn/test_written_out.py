"""The layers whose backward passes are written out, against autograd and float64."""

import copy

import pytest
import torch
from torch.autograd import gradcheck, gradgradcheck

from hyptut import Euclidean, Lorentz, PoincareBall, nn
from tests.nn.test_every_layer import make
from tests.support import DEVICE, close, directions, randn

CASES = [
    ("PoincareLinear", PoincareBall),
    ("Conv1d", PoincareBall),
    ("Conv1d", Lorentz),
]
each = pytest.mark.parametrize(("name", "kind"), CASES)


def as_function(model):
    """A function of the input and the parameters, and their values."""
    keys, values = zip(*model.named_parameters(), strict=True)

    def call(v, *values):
        return torch.func.functional_call(
            model, dict(zip(keys, values, strict=True)), v
        )

    return call, values


@each
def test_forward_batched_and_second_derivatives_match_differences(name, kind):
    call, values = as_function(make(name, kind(0.7, learnable=True)))
    v = torch.cat([randn(1, 2, 4) / 2, 0 * randn(1, 2, 4)]).requires_grad_()
    modes = {"check_forward_ad": True, "check_batched_grad": True}
    assert gradcheck(call, (v, *values), fast_mode=True, **modes)
    assert gradgradcheck(call, (v, *values), fast_mode=True)


@each
def test_gradients_match_the_plain_steps_where_the_margin_holds_points(name, kind):
    model = make(name, kind(0.7, learnable=True, margin=0.01), size=2)
    call, values = as_function(model)
    inputs, upstream = (3 * randn(300, 2, 4).requires_grad_(), *values), randn(3)
    assert call(*inputs).norm(dim=-1).max() > 0.999 * model.m.max_radius(torch.float64)
    _, back = torch.func.vjp(lambda *t: (call(*t) @ upstream).sum(), *inputs)
    found = torch.autograd.grad((call(*inputs) @ upstream).sum(), inputs)
    for ours, plain in zip(found, back(upstream.new_ones(())), strict=True):
        close(ours, plain, 1e-7)


def test_poincare_linear_keeps_its_digits_near_a_distant_plane():
    """A product summed in float32 would be wrong by about 0.01."""
    ball, normal = PoincareBall(), directions(8)
    layer = nn.PoincareLinear(8, 1, ball, device=DEVICE)
    layer.planes.weight.data[0], layer.planes.offset.data[0] = normal, 7
    x = ball.translate(ball.from_flat(7 * normal), ball.from_flat(randn(600, 8) / 4))
    x, exact = x.float(), copy.deepcopy(layer).double()
    y, scores = ball.to_flat(layer(x)), exact.planes(x.double())
    close(y.double(), scores, 1e-4)
    y.sum().backward()
    scores.sum().backward()
    close(layer.planes.offset.grad / exact.planes.offset.grad, 1, 1e-4)


@pytest.mark.parametrize("kind", [PoincareBall, Lorentz, Euclidean])
def test_attention_is_the_same_when_one_tensor_plays_all_three_parts(kind):
    layer = make("Multihead", m := kind()).layer
    x = m.from_flat(randn(2, 3, 4) / 2)
    for shared, apart in zip(layer(x, x, x), layer(x, x + 0, x + 0), strict=True):
        close(shared, apart)
