"""Finds an encoder by a short name, a name on the Hugging Face Hub, or a folder."""

import hashlib
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from reorder_tf.encoder.checkpoint import LICENCE_FILES, WEIGHTS, Checkpoint
from reorder_tf.errors import InputError
from reorder_tf.runtime.progress import say
from reorder_tf.text.encoder_use import Origin

SHORT_NAMES = {
    "labse": Origin(name="sentence-transformers/LaBSE", revision="836121a0533e5664b21c7aacc5d22951f2b8b25b"),
    "minilm": Origin(
        name="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ),
}
_HUB_NAME = re.compile(r"(\w[\w.-]*)/\w[\w.-]*", re.ASCII)


def find_encoder(given: str) -> Origin:
    """Fetches what `--encoder` names, unless it is here already, and checks that we can run it."""
    for short, origin in SHORT_NAMES.items():
        if given.lower() in (short, origin.name.lower()):
            open_encoder(origin)
            return origin
    if given and (folder := Path(given).expanduser()).is_dir():
        return Origin(name=str(folder.resolve()), revision=_digest(Checkpoint(folder.joinpath, given)))
    on_hub = _HUB_NAME.fullmatch(given)
    if not on_hub or Path(on_hub[1]).exists():  # A mistyped path is not for the hub to see.
        raise InputError(
            f"There is no encoder {given!r}. Give {', '.join(SHORT_NAMES)}, a model's OWNER/NAME on the "
            "Hugging Face Hub, or a folder."
        )
    return Origin(name=given, revision=_from_hub(given, "main").folder.name)


@cache
def open_encoder(origin: Origin) -> Checkpoint:
    if not origin.is_folder:
        return _from_hub(origin.name, origin.revision)
    folder = Path(origin.name)
    if not folder.is_dir():
        raise InputError(f"The model needs its encoder, which was in {folder}. Put that folder back.")
    checkpoint = Checkpoint(folder.joinpath, origin.name)
    if _digest(checkpoint) != origin.revision:
        raise InputError(f"The encoder in {folder} has changed since the model learnt from it. Put it back.")
    return checkpoint


def _from_hub(name: str, revision: str) -> Checkpoint:
    from httpx2 import HTTPError
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    def fetch(file: str) -> Path:
        if file == WEIGHTS:
            say(f"Fetching the encoder {name} from the Hugging Face Hub. It is kept for later runs.")
            for licence in LICENCE_FILES:
                with suppress(errors.EntryNotFoundError):
                    hf_hub_download(name, licence, revision=revision)
        try:
            return Path(hf_hub_download(name, file, revision=revision))
        except (errors.EntryNotFoundError, HTTPError) as error:
            raise InputError(
                f"Cannot fetch {file} of the encoder {name} from the Hugging Face Hub. Check the name and "
                "the connection, and that it is a sentence-transformers model in safetensors; "
                "or give a folder that holds it."
            ) from error

    try:
        if isinstance(cached := try_to_load_from_cache(name, WEIGHTS, revision=revision), str):
            with suppress(InputError):  # Another program may have fetched only some of the files.
                return Checkpoint(Path(cached).parent.joinpath, name)
        return Checkpoint(fetch, name)
    except errors.HFValidationError as error:
        raise InputError(f"{name!r} is neither a folder nor a name on the Hugging Face Hub.") from error


def _digest(checkpoint: Checkpoint) -> str:
    whole = hashlib.sha256()
    for path in checkpoint.files:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
