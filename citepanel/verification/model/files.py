"""A model's files, from a folder of the user's or from Hugging Face, checked against their hash."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from capture.errors import InputError
from citepanel.verification.model.catalogue import Model

CONFIG, TOKENIZER, WEIGHTS = _NAMES = ("config.json", "tokenizer.json", "model.safetensors")
_PACKAGES = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers")


class NoModelError(InputError):
    """The model cannot be run here. The message says what to do."""


def model_folder(model: Model, own: Path | None, say: Callable[[str], None]) -> Path:
    """Returns the folder of a model's files, after downloading them if need be.

    `own` is the user's folder, which holds a folder for each model, named as the model is.
    """
    if not all(map(find_spec, _PACKAGES)):
        raise NoModelError(
            "The entailment model needs the verify extra. In citepanel's own folder, run: "
            'pip install ".[verify]" (after `python bootstrap.py shell`, if you installed with '
            "that file). If pip finds no onnxruntime, install citepanel with Python 3.13."
        )
    folder = _in_folder(model, own) if own else _from_hub(model, say)
    with (folder / WEIGHTS).open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != model.weights_sha256:
            raise NoModelError(
                f"{(folder / WEIGHTS).resolve()} is damaged, or is not the weights of "
                f"{model.name}. Delete it, and download it again."
            )
    return folder


def _in_folder(model: Model, own: Path) -> Path:
    folder = own / model.repository.partition("/")[2]
    if not all((folder / name).is_file() for name in _NAMES):
        raise NoModelError(
            f"{folder} must hold {', '.join(_NAMES)}. Download them from "
            f"https://huggingface.co/{model.repository}, or leave out --models."
        )
    return folder


def _from_hub(model: Model, say: Callable[[str], None]) -> Path:
    from huggingface_hub import hf_hub_download

    def folder(*, at_hand: bool) -> Path:
        paths = [
            hf_hub_download(
                model.repository,
                name,
                revision=model.revision,
                local_files_only=at_hand,
                token=False,
            )
            for name in _NAMES
        ]
        return Path(paths[0]).parent

    with suppress(FileNotFoundError):
        return folder(at_hand=True)
    say(f"Downloading {model.repository} ({model.megabytes} MB), once.")
    try:
        return folder(at_hand=False)
    except Exception as error:  # The client lets through whatever its HTTP library raises.
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:200]
        raise NoModelError(
            f"{model.repository} could not be downloaded ({cause}). Check the network and the "
            "disk and try again, or download it elsewhere and name its folder with --models."
        ) from None
