"""A run that is broken off and resumed ends where an unbroken one does."""

import shutil
from functools import partial
from pathlib import Path

import pytest
import torch

from hyptut import Euclidean, Lorentz, PoincareBall, embed
from hyptut.datasets import balanced_tree
from hyptut.embeddings import _checkpoint, _kernel, distances
from hyptut.embeddings._cones_kernel import NumbaEntailment
from hyptut.embeddings._top_down import TopDown
from hyptut.embeddings.entailment_torch import TorchEntailment
from hyptut.embeddings.ranking_torch import TorchRanking
from hyptut.experiment import StoppedEarly
from tests.support import close

TREE = balanced_tree(2, 3)
CPU = {"device": "cpu", "progress": False, "epochs": 6}
# The options, and a function that each epoch calls once.
RUNS = {
    "ranking": (lambda: {"burn_in": 1}, _kernel.NumbaRanking, "step"),
    "bias": (lambda: {"burn_in": 1, "bias": True}, _kernel.NumbaRanking, "step"),
    "torch bias": (
        lambda: {"burn_in": 1, "bias": True, "trainer": "torch"},
        TorchRanking,
        "step",
    ),
    "top-down": (dict, TopDown, "descend"),
    "torch top-down": (lambda: {"bias": True, "trainer": "torch"}, TopDown, "descend"),
    "learned c": (
        lambda: {"burn_in": 1, "manifold": Lorentz(learnable=True)},
        TorchRanking,
        "step",
    ),
    "cones": (lambda: {"method": "cones"}, NumbaEntailment, "step"),
    "torch cones": (
        lambda: {"method": "cones", "trainer": "torch", "manifold": Euclidean()},
        TorchEntailment,
        "step",
    ),
    "distortion": (lambda: {"method": "distortion"}, distances, "distortion_loss"),
}


def count_calls(monkeypatch, owner, name, error=None):
    """The fourth call does its work, and then raises ``error``."""
    real, calls = getattr(owner, name), []

    def counted(*arguments, **options):
        calls.append(real(*arguments, **options))
        if error and len(calls) == 4:
            raise error
        return calls[-1]

    monkeypatch.setattr(owner, name, counted)
    return calls


@pytest.mark.parametrize("run", RUNS)
def test_ctrl_c_and_then_the_same_call_give_the_same_points(run, tmp_path, monkeypatch):
    options, owner, name = RUNS[run]
    whole = embed(TREE, **options(), **CPU)
    calls = count_calls(monkeypatch, owner, name, KeyboardInterrupt)
    with pytest.warns(StoppedEarly):
        embed(TREE, checkpoint=tmp_path / "run.pt", **options(), **CPU)
    for _ in range(2):  # the second time, there is nothing left to do
        e = embed(TREE, checkpoint=tmp_path / "run.pt", **options(), **CPU)
        assert torch.equal(e.points, whole.points)
        assert e.bias is None or torch.equal(e.bias, whole.bias)
        assert repr(e.manifold) == repr(whole.manifold)
        assert len(calls) == 1 + 6 + options().get("burn_in", 0)


def test_a_run_that_is_killed_has_left_its_last_write(tmp_path, monkeypatch):
    monkeypatch.setattr(_checkpoint, "SECONDS", 0)
    path, real, on_disk = tmp_path / "run.pt", distances.distortion_loss, []

    def look(*arguments, **options):
        on_disk.append(path.exists() and len(torch.load(path)["losses"]))
        return real(*arguments, **options)

    monkeypatch.setattr(distances, "distortion_loss", look)
    embed(TREE, method="distortion", checkpoint=path, **CPU)
    assert on_disk == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (balanced_tree(14, 1), {}, "differs in data"),
        (TREE, {"lr": 0.5, "seed": 1}, "differs in lr, seed"),
        (TREE, {"recipe": "paper"}, "differs in recipe"),
        (TREE, {"dim": 11, "bias": True}, "differs in bias"),
        (TREE, {"dim": 3}, "differs in shape"),
        (TREE, {"manifold": PoincareBall(2.0)}, "differs in c"),
        (TREE, {"method": "distortion"}, "differs in"),
    ],
)
def test_another_runs_file_is_refused_and_kept(data, options, message, tmp_path):
    embed(TREE, checkpoint=(path := tmp_path / "run.pt"), **CPU)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        embed(data, checkpoint=path, **options, **CPU)
    assert path.read_bytes() == before


def test_a_damaged_foreign_or_newer_file_is_refused(tmp_path):
    e = embed(TREE, checkpoint=(path := tmp_path / "run.pt"), **CPU)
    e.save(tmp_path / "e.npz")
    others = path.read_bytes()[:900], b"", b"child,parent\n", b"a,b\n", b"hello"
    for content in *others, (tmp_path / "e.npz").read_bytes():
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a checkpoint"):
            embed(TREE, checkpoint=path, **CPU)
        assert path.read_bytes() == content
    torch.save({"hyptut checkpoint": 3}, path)
    with pytest.raises(ValueError, match="newer hyptut"):
        embed(TREE, checkpoint=path, **CPU)


def test_a_missing_folder_is_found_before_training(tmp_path, monkeypatch):
    calls = count_calls(monkeypatch, TopDown, "descend")
    with pytest.raises(FileNotFoundError, match="no folder"):
        embed(TREE, checkpoint=tmp_path / "absent" / "run.pt", **CPU)
    assert not calls


def test_a_version_1_file_is_resumed(tmp_path, monkeypatch):
    path = shutil.copy(Path(__file__).with_name("checkpoint_1.pt"), tmp_path)
    calls = count_calls(monkeypatch, _kernel.NumbaRanking, "step")
    options = CPU | {"dim": 2, "epochs": 3, "burn_in": 0}
    e = embed(balanced_tree(2, 1), checkpoint=path, **options)
    assert not calls
    assert torch.equal(e.points, torch.load(path)["table"][:, :2])


def test_a_version_1_file_goes_on_by_the_rule_that_it_began_with(tmp_path):
    path = shutil.copy(Path(__file__).with_name("checkpoint_1_half.pt"), tmp_path)
    options = CPU | {"manifold": Lorentz(), "dim": 2, "epochs": 4, "burn_in": 0}
    call = partial(embed, balanced_tree(2, 1), **options)
    assert len(torch.load(path)["losses"]) == 2
    with pytest.raises(ValueError, match="differs in .*retraction"):
        call(checkpoint=path, retraction=True)
    for _ in range(2):  # the second time, the file is in the current version
        close(call(checkpoint=path).points, call(retraction=False).points)
    assert (call().points - call(retraction=False).points).abs().max() > 1e-5


def test_a_version_1_file_at_the_default_settings_ends_as_it_would_have(tmp_path):
    """That release wrote the file after 30 epochs, and gave these points unbroken."""
    path = shutil.copy(Path(__file__).with_name("checkpoint_1_default.pt"), tmp_path)
    call = partial(embed, balanced_tree(2, 1), dim=2, device="cpu", progress=False)
    released = [
        [-0.5771125032761255, -0.6690694664812102],
        [-0.6528160184646995, -0.7574754056714257],
        [0.6160348121757381, 0.7151039944304343],
    ]
    assert len(torch.load(path)["losses"]) == 30
    close(call(checkpoint=path).points, torch.tensor(released, dtype=torch.float64))
    close(call(recipe="paper").points, torch.tensor(released, dtype=torch.float64))


def test_a_flipped_bit_never_gives_other_points(tmp_path):
    source = Path(__file__).with_name("checkpoint_1.pt")
    whole, good, path = source.read_bytes(), torch.load(source), tmp_path / "run.pt"
    refused = 0
    for i in range(len(whole)):
        path.write_bytes(whole[:i] + bytes([whole[i] ^ 1 << i % 8]) + whole[i + 1 :])
        try:
            saved = _checkpoint.read(path)
        except ValueError as error:
            refused += 1
            outcome = "is damaged" in str(error)
        else:
            outcome = torch.equal(saved["table"], good["table"])
            outcome &= all(saved[key] == good[key] for key in ("losses", "random"))
        assert outcome, f"byte {i}"
    assert refused > good["table"].nbytes
