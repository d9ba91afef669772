"""Far from the origin, and at it: where the textbook formulas lose their digits."""

import math

import pytest
import torch
from torch.autograd.functional import hessian, jacobian

from hyptut.geometry import lorentz, poincare
from tests.support import (
    at_radius,
    close,
    directions,
    exact_dist,
    pairs_apart,
    randn,
    tensor,
)

both = pytest.mark.parametrize("model", [poincare, lorentz], ids=["ball", "sheet"])
LIMITS = [(torch.float32, r, 1e-3) for r in (1, 5, 8, 9)]
LIMITS += [(torch.float64, r, 1e-6) for r in (1, 12, 19)]
LIMITS += [(torch.float64, 25, 1e-5)]


@both
@pytest.mark.parametrize("c", [1.0, 0.3])
@pytest.mark.parametrize(("dtype", "radius", "tolerance"), LIMITS)
@pytest.mark.parametrize(
    "share", [0, 0.1, 0.5, 1], ids=["1", "near", "far", "opposite"]
)
def test_distances_match_mpmath(model, c, dtype, radius, tolerance, share):
    apart = 1 + share * (2 * radius - 1)
    x, y = (z.to(dtype) for z in pairs_apart(model, radius, apart, c))
    exact = tensor([exact_dist(model, a, b, c) for a, b in zip(x, y, strict=True)])
    close(exact * c**0.5, apart, 1e-2)  # the pairs are what they were meant to be
    assert (model.dist(x, y, c) / exact - 1).abs().max() <= tolerance
    assert (model.cdist(x, y, c).diagonal() / exact - 1).abs().max() <= tolerance


@both
@pytest.mark.parametrize(("dtype", "radius", "tolerance"), LIMITS)
@pytest.mark.parametrize("inner", [0, 0.05, None], ids=["origin", "near", "one in"])
def test_distances_along_a_ray_match_mpmath(model, dtype, radius, tolerance, inner):
    u = directions(8, 5)
    x = at_radius(model, u, radius).to(dtype)
    y = at_radius(model, u, radius - 1 if inner is None else inner).to(dtype)
    exact = tensor([exact_dist(model, a, b) for a, b in zip(x, y, strict=True)])
    assert (model.dist(x, y) / exact - 1).abs().max() <= tolerance
    assert (model.cdist(x, y).diagonal() / exact - 1).abs().max() <= tolerance


@both
def test_distance_has_no_cap_and_a_gradient_of_length_one(model):
    x = at_radius(model, tensor([0.6, 0.0, 0.8]), 12).requires_grad_()
    distance = model.dist(x, at_radius(model, tensor([-0.6, 0.0, -0.8]), 12))
    grad = model.riemannian_gradient(x, torch.autograd.grad(distance, x)[0])
    close(distance, 24)
    close(model.inner(x, grad, grad), 1, 1e-5)


@both
@pytest.mark.parametrize("radius", [0, 10])
def test_a_point_is_no_distance_from_itself(model, radius):
    x = at_radius(model, directions(50, 4), radius).float().requires_grad_()
    for distance in (model.dist(x, x), model.cdist(x, x).diagonal()):
        assert not distance.any()
        assert not torch.autograd.grad(distance.sum(), x)[0].any()


@both
def test_cdist_resolves_pairs_that_its_product_cancels(model):
    """There are enough of them here to take several blocks."""
    centre = at_radius(model, directions(64), 3)
    x = model.mobius_add(centre, model.expmap0(1e-7 * randn(2, 70, 64)))
    x.requires_grad_()
    fast, plain = model.cdist(x, x), model.dist(x[:, :, None], x[:, None])
    close(1e6 * fast, 1e6 * plain)
    grads = [torch.autograd.grad(d.sum(), x)[0] for d in (fast, plain)]
    close(*grads, 1e-6)


@both
def test_logmap0_undoes_expmap0_far_out_in_float32(model):
    v = tensor([4.0, 0.0], torch.float32)
    close(model.logmap0(model.expmap0(v)), v, 1e-4)
    close(jacobian(lambda v: model.logmap0(model.expmap0(v)), v), torch.eye(2), 1e-3)


@both
@pytest.mark.parametrize("c", [1.0, 4.0])
@pytest.mark.parametrize("name", ["logmap0", "logmap", "expmap", "matvec", "scalar"])
def test_jacobians_at_the_origin_are_the_identity(model, c, name):
    zero, eye = tensor([0.0] * 3), tensor(torch.eye(3).tolist())
    point = (lambda v: v) if model is poincare else (lambda v: lorentz.lift(v, c))
    origin = point(zero)
    f = {
        "logmap0": lambda y: model.logmap0(y, c),
        "logmap": lambda y: model.logmap(origin, y, c),
        "expmap": lambda y: model.expmap(origin, y - origin, c),
        "matvec": lambda y: model.mobius_matvec(eye, y, c),
        "scalar": lambda y: model.mobius_scalar_mul(1.0, y, c),
    }[name]
    close(jacobian(lambda v: f(point(v))[-3:], zero), eye)


@both
def test_a_zero_matrix_gets_the_flat_layers_gradient(model):
    v, upstream = randn(3), randn(2)
    m = tensor([[0.0] * 3] * 2).requires_grad_()
    (model.mobius_matvec(m, model.expmap0(v))[-2:] @ upstream).backward()
    close(m.grad, upstream.outer(v))


def test_the_hyperboloid_overflows_only_at_its_documented_radius():
    u = tensor([0.6, 0.8], torch.float32)
    close(lorentz.logmap0(lorentz.expmap0(44 * u)), 44 * u, 1e-5)
    assert not lorentz.expmap0(46 * u).isfinite().all()


@both
@pytest.mark.parametrize("c", [0.2, 5.0])
def test_project_bounds_the_radius_as_documented(model, c):
    far = model.project(1e200 * randn(9, 4), c, margin=1e-5)
    radius = model.dist(far, model.project(0 * far, c), c)
    close(radius * c**0.5, math.log(2 / 1e-5), 1e-5)
    near = model.expmap0(randn(9, 4) / 2, c)
    close(model.project(near, c, margin=1e-5), near, 1e-15)


FAR = [(torch.float32, 6.0), (torch.float64, 12.0)]


@pytest.mark.parametrize(("dtype", "radius"), FAR)
@pytest.mark.parametrize("c", [1.0, 4.0])
def test_half_a_logarithm_leads_to_the_midpoint_far_out(c, dtype, radius):
    x, y = at_radius(lorentz, directions(2, 50, 3), radius / c**0.5, c).to(dtype)
    half = lorentz.expmap(x, lorentz.logmap(x, y, c) / 2, c)
    assert half.dtype == dtype
    middle = lorentz.geodesic(x.double(), y.double(), 0.5, c)
    limit = torch.finfo(dtype).eps * math.exp(2 * radius)  # as the docstring says
    assert c**0.5 * lorentz.dist(half.double(), middle, c).max() < limit


@pytest.mark.parametrize(("dtype", "radius"), FAR)
def test_a_geodesic_carries_its_own_direction_far_out(dtype, radius):
    x, y = at_radius(lorentz, directions(2, 50, 3), radius).to(dtype)
    out, back = (lorentz.logmap(a.double(), b.double()) for a, b in ((x, y), (y, x)))
    miss = lorentz.transport(x, y, out.to(dtype)).double() + back
    length = lorentz.inner(y.double(), miss, miss).sqrt() / (2 * radius)
    assert length.max() < 10 * torch.finfo(dtype).eps * math.exp(radius)


@pytest.mark.parametrize("radius", [0, 2])
def test_the_squared_chord_curves_as_the_metric_does_where_points_meet(radius):
    y = at_radius(lorentz, directions(3), radius)
    found = hessian(
        lambda a: lorentz.squared_lorentzian_dist(lorentz.lift(a), y), y[1:]
    )
    metric = torch.eye(3).to(y) - y[1:].outer(y[1:]) / y[0] ** 2
    close(found, 2 * metric)
    assert hessian(lambda x: lorentz.dist(x, y), y).isfinite().all()


def test_the_hyperboloids_distance_survives_squares_too_large_for_float16():
    x, y = (lorentz.expmap0(tensor([[r, 0.0]])).half() for r in (6.5, -1.0))
    close(lorentz.dist(x, y).double(), 7.5, 1e-2)
