"""Saving a learned model, and loading it again."""

from __future__ import annotations

from pathlib import Path

from perceptron_model.errors import InputError
from perceptron_model.files import PathLike, whole_file
from perceptron_model.training.run import Run
from perceptron_model.training.saved_model import SavedModel

from ...options import ModelLike
from ...signatures import public

MAX_MODEL_BYTES = 1 << 30


@public
def save_model(model: SavedModel | Run, path: PathLike) -> None:
    """Write the weights with their design, labels, columns and scaling, as JSON."""
    from .model_file import decode, encode

    text = encode(load_model(model))
    decode(text, f"What would be written to {path}")  # never leave a file that cannot be loaded
    with whole_file(path) as scratch:
        scratch.write_bytes(text)


@public
def load_model(model: ModelLike) -> SavedModel:
    """Read and check the model file at the path `model`. Given a `Run`, return what it learned."""
    if isinstance(model, SavedModel):
        return model
    if isinstance(model, Run):
        return SavedModel.of(model)
    from .model_file import decode

    path = Path(model)
    try:
        if path.stat().st_size > MAX_MODEL_BYTES:
            raise InputError(f"{path} is larger than any model: the limit is 1 GiB.")
        with path.open("rb") as file:
            raw = file.read(-1 if path.is_file() else MAX_MODEL_BYTES)
    except OSError as error:
        raise InputError(
            f"Cannot read the model {path}: {error.strerror}. Name a file that a run has saved."
        ) from None
    return decode(raw, str(path))
