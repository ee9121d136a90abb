"""Which models an experiment trains."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from pipelines.config.data import Files
from pipelines.config.run import Config
from pipelines.experiment.rows import ROWS, SMT
from reorder_tf.errors import InputError

Sided = TypeVar("Sided", bound=Files)
MoreTests = Sequence[tuple[Path, Path]]


class Study(NamedTuple):
    """One direction at one corpus size: a table of the report."""

    config: Config
    more_tests: MoreTests


class Trial(NamedTuple):
    row: str
    seed: int
    config: Config


def studies(config: Config, more_tests: MoreTests, sizes: Sequence[int], both_ways: bool) -> list[Study]:
    directions = [Study(config, more_tests)]
    if both_ways:
        directions.append(Study(_other_way(config), [(target, source) for source, target in more_tests]))
    amounts: Sequence[int | None] = sorted(set(sizes)) if sizes else [config.train_pairs]
    return [
        Study(study.config.model_copy(update={"train_pairs": size}), study.more_tests)
        for study in directions
        for size in amounts
    ]


def trials(config: Config, seeds: Mapping[str, int]) -> Iterator[Trial]:
    """Seed by seed, so that an unfinished experiment already compares every row."""
    for turn in range(max(seeds.values())):
        for name, row in ROWS.items():
            if turn < seeds.get(name, 0) and not (name == SMT and turn):
                yield Trial(name, config.seed + turn, row.config(config, config.seed + turn))


def _other_way(config: Config) -> Config:
    for name in ("links", "classes", "treebank", "init_from", "tokenize", "monolingual", "dictionary"):
        if getattr(config, name):
            raise InputError(f"`{name}` fits one direction. Run an experiment for each, or leave it out.")
    data = _swapped(config.data, "{}_lang", "dev_{}", "test_{}")
    extra = tuple(map(_swapped, data.extra))
    return config.model_copy(update={"data": data.model_copy(update={"extra": extra})})


def _swapped(files: Sided, *more: str) -> Sided:
    if files.pairs and not files.columns:
        raise InputError(f"--both-ways needs the columns of {files.pairs} named, as in --columns 1,2.")
    turned = {
        name.format(side): getattr(files, name.format(other))
        for name in ("{}", *more)
        for side, other in (("source", "target"), ("target", "source"))
    }
    return files.model_copy(update={**turned, "columns": files.columns and files.columns[::-1]})
