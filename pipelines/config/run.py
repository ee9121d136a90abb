"""All that a run is told, as one typed config. The descriptions are the reference in docs/settings.md."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from pipelines.config.data import Data
from reorder_tf.graph.additions import check_pattern
from reorder_tf.settings import (
    AlignSettings,
    DecodeSettings,
    ModelSettings,
    PreorderSettings,
    Settings,
    TrainSettings,
    Variant,
)

Seed = Annotated[int, Field(ge=0, lt=2**31)]
Synthesis = Literal["back_translated", "reordered", "word_by_word"]
Paths = Annotated[
    tuple[Path, ...], BeforeValidator(lambda given: [given] if isinstance(given, str | PathLike) else given)
]

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "best": {
        "ensemble": [{"seed": 1}, {"seed": 2}, {"seed": 3}],
        "model": {"dropout": 0.3},
        "train": {"effort": 1.7},
    },
    "paper": {
        "preorder": {"method": "nakagawa", "orders": ["hg"]},
        "model": {
            "join": "by_step",
            "decoder": "paper",
            "embedding": 620,
            "encoder_units": 1000,
            "decoder_units": 1000,
            "attention_units": 1000,
        },
        "train": {"learning_rate": 0.0005, "weight_decay": 0.1},
        "decode": {"beam": 12},
    },
    "tiny": {
        "model": {
            "embedding": 64,
            "encoder_units": 48,
            "attention_units": 32,
            "dropout": 0.1,
        },
        "train": {"epochs": 7, "learning_rate": 0.006, "weight_decay": 0.1},
    },
}


class Member(Settings):
    variant: Variant | None = None
    seed: Seed | None = None


class Config(Settings):
    version: Literal[1] = Field(1, description="The config's format.")
    preset: Literal["default", "best", "paper", "tiny"] = Field(
        "default",
        description="Other defaults: `best` (five times as long), the `paper`'s, or `tiny` for trials.",
    )
    workdir: Path | None = Field(
        None, description="Where the run keeps its work. By default `work/SOURCE-TARGET`."
    )
    export_dir: Path | None = Field(
        None, description="TF Serving's base path. By default `saved_models/SOURCE-TARGET`."
    )
    links: Path | None = Field(
        None, description="Your own links (Pharaoh or GIZA++ A3.final), in place of the aligner's."
    )
    classes: Path | None = Field(None, description="Your own source word classes, as mkcls writes them.")
    treebank: Path | None = Field(
        None, description="A CoNLL-U file in the source language, to train a tagger on."
    )
    init_from: Path | None = Field(None, description="A finished work directory, whose model is fine-tuned.")
    monolingual: Path | None = Field(
        None, description="Raw text in the target language, one sentence a line."
    )
    synthetic: tuple[Synthesis, ...] = Field(
        ("back_translated",),
        min_length=1,
        description="How that text gets its sources: `back_translated`, `reordered` or `word_by_word`.",
    )
    memory: Paths | None = Field(
        None,
        description="Approved pairs that win over all others, in any form that `--pairs` takes. "
        "They stay in force until others are given; `[]` removes them.",
    )
    glossary: Paths | None = Field(
        None, description="Terms and their translations, likewise. Equal sides mean: do not translate."
    )
    remember: bool = Field(True, description="Whether the export's memory holds the training pairs.")
    protect: tuple[Annotated[str, AfterValidator(check_pattern)], ...] = Field(
        (), description="RE2 patterns of further text that must reach the output unchanged."
    )
    seed: Seed = Field(1, description="Fixes the initial weights, the batches and dropout.")
    time_limit: float | None = Field(
        None, gt=0, description="Minutes for the whole run. Training is planned to end in time for the push."
    )
    train_pairs: int | None = Field(
        None, ge=1, description="Train on about this many pairs, spread over the corpus. By default, on all."
    )
    vocabulary: int | None = Field(
        None,
        ge=16,
        le=64_000,
        description="Subword pieces on each side. By default it grows with the corpus.",
    )
    tokenize: str | None = Field(
        None, description="sacreBLEU's tokeniser. By default it suits the target text."
    )
    ensemble: tuple[Member, ...] = Field(
        (), description="Train several members, each with its own `variant` or `seed`."
    )
    data: Data = Data()
    align: AlignSettings = AlignSettings()
    preorder: PreorderSettings = PreorderSettings()
    model: ModelSettings = ModelSettings()
    train: TrainSettings = TrainSettings()
    decode: DecodeSettings = DecodeSettings()
    _from_preset: dict[str, Any] = PrivateAttr(default_factory=dict)

    @model_validator(mode="after")
    def _parts_agree(self) -> "Config":
        if self.links and self.data.extra:
            raise ValueError("--links covers the main corpus alone, so it cannot go with data.extra")
        if self.is_example and (self.data != Data() or self.links):
            raise ValueError("name the training text with --source and --target, or --pairs")
        return self

    @property
    def from_preset(self) -> dict[str, Any]:
        """The values that the preset gave and the user did not, by dotted key."""
        return self._from_preset

    @property
    def members(self) -> tuple[Member, ...]:
        return self.ensemble or (Member(),)

    @property
    def is_example(self) -> bool:
        return not (self.data.source or self.data.pairs)

    @property
    def name(self) -> str:
        source, target = self.data.written_languages
        return "example" if self.is_example else f"{source or 'source'}-{target or 'target'}"


def usual_epochs(preset: str) -> int | None:
    return PRESETS[preset].get("train", {}).get("epochs", TrainSettings().epochs)
