"""The defaults and the stage keys of format 1. They describe stored files, so they never change."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pipelines.artifacts import Model, digest_of
from pipelines.store.recipe import section_of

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


class Chain(NamedTuple):
    """The artifacts that led up to one training."""

    names: dict[str, str]  # By stage.
    fields: list[Any]  # Of the train stage's key, but for its settings.
    settings: dict[str, Any]

    def key(self, epochs: int) -> str:
        """With 0, the key of the checkpoint."""
        settings = {**section_of(self.settings, "train"), "epochs": epochs}
        return _key("train", *self.fields[:4], settings, *self.fields[4:])

    def name_of(self, model: Model) -> str:
        """What `model` is called, if it came of this chain."""
        return f"train-{self.key(model.facts['train']['epochs'])}"


def settings_of(preset: str, given: Mapping[str, Any], inherited: Mapping[str, Any]) -> dict[str, Any]:
    """By dotted key. `inherited` are the model settings of a model that was fine-tuned."""
    layers = _DEFAULTS, {"model": dict(inherited)}, _PRESETS.get(preset, {})
    parts = (part for layer in layers for part in layer.items())
    defaults = {f"{name}.{key}": value for name, own in parts for key, value in own.items()}
    return {"filter": False, **defaults, **given}


def chains(
    digests: Mapping[str, str], corpus: str, settings: dict[str, Any], seed: int, parent: str | None
) -> Iterator[Chain]:
    """What these settings would have made of `corpus`. `digests` has each artifact's, by name."""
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
