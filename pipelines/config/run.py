"""All that a run is told, as one typed config. The descriptions are the reference in docs/settings.md."""

from enum import Enum
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from pipelines.config.data import Data
from pipelines.config.paths import Directory, Input
from reorder_tf.graph.additions import check_pattern
from reorder_tf.lexicon.negators import checked_entries
from reorder_tf.settings import (
    AlignSettings,
    DecodeSettings,
    ModelSettings,
    PreorderSettings,
    Settings,
    TrainSettings,
    Variant,
)
from reorder_tf.text.languages import AUTO
from reorder_tf.text.letters import checked_letters

EXAMPLE_LANGUAGES = "en", "fa"
# A work directory saves these, and later runs and exports keep to them.
RULINGS = ("memory", "glossary", "dictionary", "forget", "remember", "protect", "negators")

Seed = Annotated[int, Field(ge=0, lt=2**31)]
Pattern = Annotated[str, AfterValidator(check_pattern)]
Synthesis = Literal["back_translated", "reordered", "word_by_word"]
Paths = Annotated[
    tuple[Input, ...], BeforeValidator(lambda given: [given] if isinstance(given, str | PathLike) else given)
]


def _words(given: object) -> object:
    """One word stands for a list of one. YAML reads the word `no` as false."""
    return [
        "no" if word is False else word for word in (given if isinstance(given, list | tuple) else [given])
    ]


NegatorList = Annotated[tuple[str, ...], BeforeValidator(_words), AfterValidator(checked_entries)]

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


class Role(Enum):
    """Keeps a setting out of a recipe's `settings`. A change of any unmarked setting trains a new model."""

    SERVING = "No weight depends on it."
    IDENTITY = "A recipe has a separate field for it."


class Member(Settings):
    variant: Variant | None = None
    seed: Seed | None = None


class Config(Settings):
    version: Annotated[Literal[1], Role.SERVING] = Field(1, description="The config's format.")
    preset: Annotated[Literal["default", "best", "paper", "tiny"], Role.IDENTITY] = Field(
        "default",
        description="Other defaults: `best` (five times as long), the `paper`'s, or `tiny` for trials.",
    )
    workdir: Annotated[Directory | None, Role.SERVING] = Field(
        None, description="Where the run keeps its work. By default `work/SOURCE-TARGET`."
    )
    export_dir: Annotated[Directory | None, Role.SERVING] = Field(
        None, description="TF Serving's base path. By default `saved_models/SOURCE-TARGET`."
    )
    links: Input | None = Field(
        None, description="Your own links (Pharaoh or GIZA++ A3.final), in place of the aligner's."
    )
    classes: Input | None = Field(None, description="Your own source word classes, as mkcls writes them.")
    treebank: Input | None = Field(
        None, description="A CoNLL-U file in the source language, to train a tagger on."
    )
    encoder: Annotated[str | None, Role.IDENTITY] = Field(
        None,
        description="A pretrained encoder: `labse`, `minilm`, a name on the Hugging Face Hub, or a "
        "folder. It is downloaded once.",
    )
    pretrained: Annotated[str | None, Role.IDENTITY] = Field(
        None,
        description="A pretrained translator to fine-tune: `auto`, `t5-small`, a name on the Hugging Face "
        "Hub, or a folder. It is downloaded once.",
    )
    init_from: Annotated[Directory | None, Role.IDENTITY] = Field(
        None, description="A finished work directory, whose model is fine-tuned."
    )
    monolingual: Input | None = Field(
        None, description="Raw text in the target language, one sentence a line."
    )
    synthetic: tuple[Synthesis, ...] = Field(
        ("back_translated",),
        min_length=1,
        description="How that text gets its sources: `back_translated`, `reordered` or `word_by_word`.",
    )
    memory: Annotated[Paths | None, Role.SERVING] = Field(
        None,
        description="Approved pairs that win over all others, in any form that `--pairs` takes. "
        "They join the saved ones; `[]` removes them all.",
    )
    glossary: Annotated[Paths | None, Role.SERVING] = Field(
        None, description="Terms and their translations, likewise. Equal sides mean: do not translate."
    )
    dictionary: Annotated[Paths | None, Role.IDENTITY] = Field(
        None,
        description="Words and their translations: a table, LIFT, Toolbox or TBX. "
        "It replaces the saved one; `[]` removes it.",
    )
    forget: Annotated[Paths, Role.SERVING] = Field(
        (),
        description="Pairs to take out of the memory and the glossary: corrections and terms by their "
        "source, training pairs by both sides.",
    )
    remember: Annotated[bool | None, Role.SERVING] = Field(
        None,
        description="Whether the export's memory holds the training pairs: true, until set. It stays set.",
    )
    near_matches: Annotated[bool, Role.SERVING] = Field(
        False,
        description="Whether the search also follows similar pairs of the memory. "
        "The export then holds them as readable text, so each `run` must ask for it.",
    )
    protect: Annotated[tuple[Pattern, ...] | None, Role.SERVING] = Field(
        None, description="RE2 patterns of further text that must reach the output unchanged. They stay set."
    )
    negators: Annotated[NegatorList | None, Role.SERVING] = Field(
        None,
        description="Words and affixes that negate on either side, such as `not`, `-n't` or `un-`; "
        "see docs/lexicon.md. They stay set.",
    )
    seed: Annotated[Seed, Role.IDENTITY] = Field(
        1, description="Fixes the initial weights, the batches and dropout."
    )
    time_limit: Annotated[float | None, Role.SERVING] = Field(
        None, gt=0, description="Minutes for the whole run. Training is planned to end in time for the push."
    )
    filter: bool = Field(
        True, description="Whether pairs that look wrong are left out; see docs/filtering.md."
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
    letters: Annotated[str, AfterValidator(checked_letters)] | None = Field(
        None, description="Signs that a language writes as letters, such as `+'`. By default they are learnt."
    )
    tokenize: str | None = Field(
        None, description="sacreBLEU's tokeniser. By default it suits the target text."
    )
    ensemble: Annotated[tuple[Member, ...], Role.IDENTITY] = Field(
        (), description="Train several members, each with its own `variant` or `seed`."
    )
    data: Annotated[Data, Role.IDENTITY] = Data()
    align: AlignSettings = AlignSettings()
    preorder: PreorderSettings = PreorderSettings()
    model: ModelSettings = ModelSettings()
    train: TrainSettings = TrainSettings()
    decode: Annotated[DecodeSettings, Role.SERVING] = DecodeSettings()
    _from_preset: dict[str, Any] = PrivateAttr(default_factory=dict)

    @model_validator(mode="after")
    def _parts_agree(self) -> "Config":
        if self.links and self.data.extra:
            raise ValueError("--links covers the main corpus alone, so it cannot go with data.extra")
        if self.pretrained is not None and self.encoder is not None:
            raise ValueError("a --pretrained translator has an encoder already, so leave --encoder out")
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

    @property
    def stored(self) -> dict[str, Any]:
        """As JSON."""
        return self.model_dump(mode="json", exclude_none=True)

    @property
    def home(self) -> Path:
        """The work directory."""
        return self.workdir or Path("work", self.name)

    @property
    def base_path(self) -> Path:
        return self.export_dir or Path("saved_models", self.name)

    @property
    def languages(self) -> tuple[str, str]:
        return EXAMPLE_LANGUAGES if self.is_example else self.data.languages

    @property
    def bleu_tokenizer(self) -> str:
        return self.tokenize or ("none" if self.data.pretokenized else AUTO)


def role_of(name: str) -> Role | None:
    """None for a setting that shapes the model."""
    return next((mark for mark in Config.model_fields[name].metadata if isinstance(mark, Role)), None)


def usual_epochs(preset: str) -> int | None:
    return PRESETS[preset].get("train", {}).get("epochs", TrainSettings().epochs)
