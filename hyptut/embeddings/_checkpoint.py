"""The state of a training run, kept in a file so that the run can go on later.

Any change to what the file holds needs a new ``VERSION``, and every earlier one must
still resume.
"""

import pickle
import time
from typing import Any

import torch

from .._files import DAMAGE, FilePath, replacing, require_folder, undamaged

VERSION = 2
SECONDS = 30  # between writes


def read(path: FilePath | None) -> dict[str, Any]:
    """What a checkpoint holds, as the current version would. With no file, nothing."""
    if path is None or not (path := require_folder(path)).exists():
        return {}
    with open(path, "rb") as file:
        try:
            saved = torch.load(undamaged(file), map_location="cpu", weights_only=True)
            version = saved["hyptut checkpoint"]
        except (*DAMAGE, pickle.UnpicklingError) as error:
            raise ValueError(
                f"{path} is damaged, or is not a checkpoint. Name another file."
            ) from error
    if version > VERSION:
        raise ValueError(f"{path} is from a newer hyptut. Upgrade to use it.")
    if version == 1 and "burn_in" in (run := saved["run"]):  # a ranking
        run["retraction"] = str(run["manifold"] == "PoincareBall")
        run |= {"recipe": "paper", "bias": "False"}
    return saved


class Checkpoint:
    """One run's file. The settings in ``run`` tell it from another run's."""

    def __init__(self, path: FilePath, run: dict[str, Any]) -> None:
        self.path = require_folder(path)
        self.run = {name: str(value) for name, value in run.items()}
        self.unwritten: dict[str, Any] | None = None
        self.written_at = time.monotonic()

    def resume(self) -> dict[str, Any]:
        """The state in the file, if there is one."""
        saved = read(self.path)
        theirs = saved.get("run", {})
        if other := [k for k, v in theirs.items() if self.run.get(k) != v]:
            raise ValueError(
                f"{self.path} is from a run that differs in {', '.join(other)}. Repeat "
                "that run's call to resume it. To start afresh, delete it."
            )
        return saved

    def keep(self, state: dict[str, Any]) -> None:
        """Take a whole epoch's state, and write it if a write is due."""
        self.unwritten = state
        if time.monotonic() - self.written_at >= SECONDS:
            self.write()

    def write(self) -> None:
        """Write the last whole epoch's state, unless the file has it already."""
        if self.unwritten:
            about = {"hyptut checkpoint": VERSION, "run": self.run}
            with replacing(self.path) as file:
                torch.save(about | self.unwritten, file)
            self.unwritten, self.written_at = None, time.monotonic()
