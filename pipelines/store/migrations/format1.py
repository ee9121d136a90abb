"""What a work directory of format 1 held, and how it named its artifacts.

The defaults and keys here describe files that 0.1.0 stored, so they must never change.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from pipelines.artifacts import MANIFEST, Corpus, Model, digest_of
from pipelines.config.data import Data
from pipelines.store.layout import ARTIFACTS, SUMMARY, TRAINED
from pipelines.store.recipe import section_of
from reorder_tf.runtime.storage import DamageError, read_json, read_record, reading

ARCHIVE = f"{TRAINED}/format1"
INVENTORY = f"{ARCHIVE}/inventory.json"

_DEFAULTS: dict[str, dict[str, Any]] = {
    "align": {"method": "eflomal", "sample": 50_000},
    "preorder": {
        **{"method": "extended", "passes": 5, "sample": 50_000},
        **{"links": "bi", "orders": ["bi"], "folds": 3},
    },
    "model": {
        **{"variant": "rl", "join": "by_word", "decoder": "stacked", "embedding": 256, "encoder_units": 128},
        **{"decoder_units": 256, "attention_units": 128, "heads": 4, "dropout": 0.2, "word_dropout": 0.0},
    },
    "train": {
        **{"epochs": 60, "patience": 4, "learning_rate": 0.002, "warmup_steps": 200, "weight_decay": 0.1},
        **{"label_smoothing": 0.1, "guidance": 0.3, "guidance_decay": 0.9, "averaging": 0.998},
        **{"clip_norm": 1.0, "precision": "auto"},
    },
}
_PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "paper": {
        "preorder": {"method": "nakagawa", "orders": ["hg"]},
        "model": {
            **{"join": "by_step", "decoder": "paper", "embedding": 620},
            **{"encoder_units": 1000, "decoder_units": 1000, "attention_units": 1000},
        },
        "train": {"learning_rate": 0.0005},
    },
    "tiny": {
        "model": {"embedding": 64, "encoder_units": 48, "attention_units": 32, "dropout": 0.1},
        "train": {"epochs": 12, "learning_rate": 0.006},
    },
}
_TOKENIZERS = ("13a", "none", "zh", "char")  # The default was one of these, by the target's language.


class Inventory(BaseModel, frozen=True):
    """A list of the artifacts, made before a run or `clean` can change the cache."""

    digests: dict[str, str] = {}  # Each artifact's digest by its name, the newest first.
    config: dict[str, Any] = {}  # The last run's settings.
    last: dict[str, list[str]] = {}  # The names of the last run's artifacts, by stage.

    def names(self, stage: str) -> list[str]:
        """The names of a stage's artifacts, the last run's first."""
        others = [name for name in self.digests if name.startswith(f"{stage}-")]
        return sorted(others, key=lambda name: name not in self.last.get(stage, ()))


def take_inventory(workdir: Path) -> Inventory:
    """Lists the artifacts of a directory that is still in format 1."""
    digests, config, last = {}, {}, {}
    manifests = (workdir / ARTIFACTS).glob(f"[a-z]*-{'?' * 12}/{MANIFEST}")
    for manifest in sorted(manifests, key=lambda path: -path.stat().st_mtime):
        with suppress(DamageError), reading(manifest):
            digests[manifest.parent.name] = digest_of(read_json(manifest))
    if (workdir / SUMMARY).exists():
        with suppress(DamageError), reading(workdir / SUMMARY):
            summary = read_record(workdir / SUMMARY, 1, {})
            config = summary["config"]
            last = {
                stage: [Path(path).name for path in paths] for stage, paths in summary["artifacts"].items()
            }
    return Inventory(digests=digests, config=config, last=last)


def held_pairs(corpus: Corpus) -> int:
    """How many of the pairs read went to dev or test."""
    return corpus.facts["pairs"]["kept"] - corpus.size - corpus.facts["pairs"].get("unused", 0)


def languages_in(config: Mapping[str, Any]) -> tuple[str, str]:
    """A stored config's languages as today's tags, each empty if it is unknown."""
    data, keys = config.get("data", {}), ("source", "target", "source_lang", "target_lang")
    return Data.model_validate({key: data.get(key) for key in keys}).languages


class Chain(NamedTuple):
    """The artifacts that led up to one training."""

    names: dict[str, str]  # By stage.
    fields: list[Any]  # What went into the train stage's key, apart from its settings.
    settings: dict[str, Any]

    def key(self, epochs: int) -> str:
        """The key of the model with that many `epochs` or, given 0, of the checkpoint."""
        settings = {**section_of(self.settings, "train"), "epochs": epochs}
        return _key("train", *self.fields[:4], settings, *self.fields[4:])

    def name_of(self, model: Model) -> str:
        """The name that `model` would have if this chain had produced it."""
        return f"train-{self.key(model.facts['train']['epochs'])}"


def settings_of(preset: str, given: Mapping[str, Any], inherited: Mapping[str, Any]) -> dict[str, Any]:
    """Format 1's settings by dotted key. `inherited` are the model settings of a fine-tuning's parent."""
    layers = _DEFAULTS, {"model": dict(inherited)}, _PRESETS.get(preset, {})
    parts = (part for layer in layers for part in layer.items())
    defaults = {f"{name}.{key}": value for name, section in parts for key, value in section.items()}
    return {"filter": False, **defaults, **given}


def chains(
    digests: Mapping[str, str], corpus: str, settings: dict[str, Any], seed: int, parent: str | None
) -> Iterator[Chain]:
    """The chains that these settings would have built on `corpus`, if `digests` shows that they exist."""
    names = {"corpus": corpus}

    def made(stage: str, *fields: object) -> str | None:
        names[stage] = f"{stage}-{_key(stage, *fields)}"
        return digests.get(names[stage])

    if not (text := made("corpus", digests[corpus], settings.get("train_pairs"))):
        text, names["corpus"] = digests[corpus], corpus
    files = [settings.get(name) for name in ("classes", "treebank")]
    annotation = made("text", text, settings["preorder.sample"], *files)
    alignment = made("align", text, settings.get("links") or section_of(settings, "align"))
    ordering = made("preorder", text, annotation, alignment, section_of(settings, "preorder"))
    records = made(
        "records", text, alignment, ordering, settings["preorder.orders"], settings.get("vocabulary"), parent
    )
    if records:
        for tokenize in [settings["tokenize"]] if settings.get("tokenize") else _TOKENIZERS:
            fields = [text, ordering, records, section_of(settings, "model"), seed, tokenize, parent]
            yield Chain(names, fields, settings)


def _key(stage: str, *fields: object) -> str:
    return digest_of([stage, 1, fields])[:12]
