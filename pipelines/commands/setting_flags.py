"""The flags that stand for a run's settings."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from pipelines.commands.common import Input
from pipelines.config.reading import dotted_fields, read_config
from pipelines.config.run import Config

CORPUS_KEYS = tuple(
    f"data.{name}"
    for name in (
        "source",
        "target",
        "pairs",
        "source_lang",
        "target_lang",
        "pretokenized",
        "encoding",
        "columns",
    )
)
SPLIT_KEYS = tuple(f"data.{split}_{side}" for split in ("dev", "test") for side in ("source", "target"))
APPROVED_KEYS = ("memory", "glossary", "dictionary", "forget")
_METAVARS = {
    "lang": "CODE",
    "encoding": "NAME",
    "encoder": "NAME",
    "pretrained": "NAME",
    "columns": "A,B",
    "workdir": "DIR",
    "dir": "DIR",
    "from": "DIR",
    "limit": "MINUTES",
    "letters": "SIGNS",
    "negators": "WORD",
}


def add_config_flags(parser: ArgumentParser, keys: Sequence[str]) -> None:
    """The flags that `config_of` reads."""
    parser.add_argument(
        "--config", type=Input, metavar="FILE.yaml", help="Settings; see docs/settings.md. Flags win over it."
    )
    add_setting_flags(parser, keys, "Any setting, such as train.epochs=20.")


def add_setting_flags(parser: ArgumentParser, keys: Sequence[str], others: str) -> None:
    """A flag for each of these settings, with the setting's description, and --set for `others`."""
    fields = dict(dotted_fields(Config))
    for key in keys:
        name = key.removeprefix("data.").replace("_", "-")
        how: dict[str, Any] = (
            {"action": "store_const", "const": True}
            if fields[key].annotation is bool
            else {"metavar": _METAVARS.get(name.split("-")[-1], "FILE")}
        )
        if key in ("data.pairs", "negators"):
            how |= {"nargs": "+", "action": "extend"}
        elif key in APPROVED_KEYS:
            how |= {"action": "append"}
        parser.add_argument(f"--{name}", dest=key, help=fields[key].description, **how)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=others)
    parser.set_defaults(config_keys=keys)


def with_affixes_attached(arguments: Sequence[str]) -> list[str]:
    """Writes each word after --negators as --negators=WORD, or argparse would take `-n't` for an option."""
    attached, is_negator = [], False
    for argument, following in zip_longest(arguments, arguments[1:], fillvalue="--"):
        if argument.startswith("--"):
            is_negator = argument == "--negators" and not following.startswith("--")
            attached += [] if is_negator else [argument]
        else:
            attached.append(f"--negators={argument}" if is_negator else argument)
    return attached


def flags_of(given: Namespace) -> dict[str, object]:
    """The settings that were given as flags, by dotted key."""
    return {key: value for key in given.config_keys if (value := getattr(given, key)) is not None}


def config_of(given: Namespace) -> Config:
    return read_config(given.config, flags_of(given), given.set)
