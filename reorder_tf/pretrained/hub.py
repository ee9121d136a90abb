"""The files of a pretrained model, in a folder or on the Hugging Face Hub, and its licence."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import ClassVar, Self

from reorder_tf.errors import InputError
from reorder_tf.runtime.progress import say, warn
from reorder_tf.text.pretrained_use import Origin

SAFETENSORS = "model.safetensors"
_LATEST = "main"
_LICENCE_FILES = ("README.md", "LICENSE", "LICENSE.txt", "LICENSE.md", "NOTICE")
_HUB_NAME = re.compile(r"(\w[\w.-]*)/\w[\w.-]*", re.ASCII)
_DECLARED_LICENCE = re.compile(r"^license:[\s-]*(\S+)", re.MULTILINE)


class ModelFiles:
    """Fetches each file when it is first asked for. A subclass reads one kind of model from them.

    It asks for the weights last, so that a model of another kind is refused before the long download.
    """

    kind: ClassVar[str]
    advice: ClassVar[str]  # What to give in place of a model that cannot be used.
    short_names: ClassVar[Mapping[str, Origin]]

    def __init__(self, name: str, revision: str = _LATEST) -> None:
        """`name` is a folder's absolute path, or a name on the Hub."""
        self.name, self._revision = name, revision
        self._read: list[Path] = []
        self._is_folder = Path(name).is_absolute()
        if not self._is_folder and not self.find("config.json"):
            raise self._unfetched("config.json")
        self.folder = self.file("config.json").parent
        if revision == _LATEST:
            self._revision = self.folder.name  # The Hub's cache names a folder by its commit.

    @classmethod
    def named(cls, given: str) -> Self:
        """The model that a user means by a short name, a folder or a name on the Hub."""
        for short, origin in cls.short_names.items():
            if given.lower() in (short, origin.name.lower()):
                return cls(origin.name, origin.revision)
        if given and (folder := Path(given).expanduser()).is_dir():
            return cls(str(folder.resolve()))
        on_hub = _HUB_NAME.fullmatch(given)
        if not on_hub or Path(on_hub[1]).exists():  # A mistyped path is not for the Hub to see.
            raise InputError(
                f"There is no {cls.kind} {given!r}. Give {', '.join(cls.short_names)}, a model's OWNER/NAME "
                "on the Hugging Face Hub, or a folder."
            )
        return cls(given)

    @classmethod
    def at(cls, origin: Origin) -> Self:
        """The very model that a training began with."""
        if origin.is_folder and not Path(origin.name).is_dir():
            raise InputError(f"The model needs its {cls.kind}, which was in {origin.name}. Put it back.")
        model = cls(origin.name, origin.revision)
        if origin.is_folder and model.origin != origin:
            raise InputError(
                f"The {cls.kind} in {origin.name} has changed since the model learnt from it. Put it back."
            )
        return model

    @property
    def origin(self) -> Origin:
        """For a folder, this is a digest of the files that have been read."""
        if not self._is_folder:
            return Origin(name=self.name, revision=self._revision)
        whole = hashlib.sha256()
        for path in self._read:
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return Origin(name=self.name, revision=whole.hexdigest())

    def find(self, name: str) -> Path | None:
        """The file of that name, if the model has one."""
        if self._is_folder:
            return path if (path := Path(self.name, name)).is_file() else None
        from httpx2 import HTTPError
        from huggingface_hub import errors, hf_hub_download

        try:
            return self._cached(name) or Path(hf_hub_download(self.name, name, revision=self._revision))
        except errors.EntryNotFoundError:
            return None
        except (HTTPError, errors.HFValidationError) as error:
            raise self._unfetched(name) from error

    def file(self, *names: str) -> Path:
        """The first of these files that the model has."""
        path = next(filter(None, map(self.find, names)), None)
        if not path:
            raise self.unfit(f"it has no {names[0]}{'' if self._is_folder else ', or the download failed'}")
        self._read.append(path)
        return path

    def weights_file(self, *names: str) -> Path:
        """As `file`, but says that a download begins, and fetches the licence with it."""
        cached = [] if self._is_folder else list(filter(self._cached, names))
        if not self._is_folder and not cached:
            say(f"Fetching the {self.kind} {self.name} from the Hugging Face Hub. It is kept for later runs.")
            for name in _LICENCE_FILES:
                self.find(name)
        return self.file(*cached or names)

    def licence_texts(self) -> dict[str, str]:
        """The model's card and its licence files, by name."""
        paths = (self.folder / name for name in _LICENCE_FILES)
        return {path.name: path.read_text("utf-8", "replace") for path in paths if path.is_file()}

    def unfit(self, reason: str) -> InputError:
        return InputError(f"The {self.kind} {self.name} cannot be used: {reason}. Give {self.advice}.")

    def require(self, holds: object, otherwise: str) -> None:
        if not holds:
            raise self.unfit(otherwise)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Reports a file that cannot be read as bad input."""
        from safetensors import SafetensorError

        try:
            yield
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
            raise self.unfit(f"a file of it is damaged, or of another kind ({error})") from error

    def _cached(self, name: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        path = try_to_load_from_cache(self.name, name, revision=self._revision)
        return Path(path) if isinstance(path, str) else None

    def _unfetched(self, name: str) -> InputError:
        return InputError(
            f"Cannot fetch {name} of the {self.kind} {self.name} from the Hugging Face Hub. "
            "Check the name and the connection, or give a folder that holds the model."
        )


def declared_licence(texts: Mapping[str, str]) -> str:
    """The licence that the card among a model's `licence_texts` names, such as `apache-2.0`, or nothing."""
    found = _DECLARED_LICENCE.search(texts.get("README.md", ""))
    return found[1] if found else ""


def write_licence(directory: Path, origin: Origin, texts: Mapping[str, str], changes: str) -> None:
    """An export that holds a model's weights must carry its `licence_texts`, and say what was changed."""
    texts, licence = dict(texts), declared_licence(texts)
    if not any(name.startswith("LICENSE") for name in texts):
        if licence == "apache-2.0":
            texts["LICENSE"] = (files(__package__) / "apache-2.0.txt").read_text("utf-8")
        elif not licence:
            warn(f"{origin.label} names no licence. Check its terms before you share the export.")
    texts["CHANGES.txt"] = (
        f"This model holds weights of {origin.label}, revision {origin.revision}.\n"
        f"They were changed: {changes}.\n{terms_of_use(licence)}\n"
    )
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (directory / name).write_text(text, "utf-8")


def is_non_commercial(licence: str) -> bool:
    return "nc" in licence.split("-")


def terms_of_use(licence: str) -> str:
    """One sentence for whoever gets the export."""
    if is_non_commercial(licence):
        return f"Its licence, {licence}, allows no commercial use, and that holds for this model too."
    return f"Its licence is {licence}." if licence else "It names no licence."
