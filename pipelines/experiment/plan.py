"""Which models an experiment trains, and how long that will take. Its rows are the paper's Tables 2 and 3."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple, TypeVar

from tqdm import tqdm

from pipelines.config.data import CorpusFiles
from pipelines.config.run import Config, Member
from reorder_tf.data.epochs import planned_epochs
from reorder_tf.errors import InputError
from reorder_tf.settings import Variant

Sided = TypeVar("Sided", bound=CorpusFiles)
MoreTests = Sequence[tuple[Path, Path]]

_FIRST_GUESS = 1.5e-5  # A CPU's seconds for one pair, one epoch and one unit of the embeddings' width.
_SMT_PAIR, _SMT_LINE = 0.004, 0.1  # The phrase-based row's seconds for a training pair and a held-out line.


class System(NamedTuple):
    """A row of the report: its description, its networks, and the `preorder` settings that it changes."""

    meaning: str
    variants: tuple[Variant, ...]
    preorder: dict[str, Any] | None = None

    def config(self, base: Config, seed: int) -> Config:
        return base.model_copy(
            update={
                "ensemble": tuple(Member(variant=variant, seed=seed) for variant in self.variants),
                "preorder": base.preorder.model_copy(update=self.preorder),
            }
        )


SMT, UPPER_BOUND = "smt", "upper-bound"
ROWS = {
    SMT: System("phrase-based, from Thot", ()),
    "baseline": System("forward and backward", ("baseline",)),
    "rpl": System("a third GRU, in the source's order", ("rpl",)),
    "ri": System("two GRUs on reordered input", ("ri",)),
    "rl": System("a third GRU, in the predicted order", ("rl",)),
    "rl-hg": System(
        "rl, trained on the heuristic rules' orders", ("rl",), {"orders": ("hg",), "links": "bi"}
    ),
    "rl-bg": System("rl, with a BTG from grow-diag-final-and", ("rl",), {"orders": ("bg",), "links": "bg"}),
    "ensemble": System("baseline, rpl, ri and rl together", ("baseline", "rpl", "ri", "rl")),
    UPPER_BOUND: System(
        "NOT A RESULT: rl-hg, reading each sentence in the order of its reference",
        ("rl",),
        {"orders": ("hg",), "links": "bi"},
    ),
}
CONTROLS = ("baseline", "rpl")  # What the other rows are tested against.


class Study(NamedTuple):
    """One direction at one corpus size: a table of the report."""

    config: Config
    more_tests: MoreTests


class Trial(NamedTuple):
    """One row with one seed."""

    row: str
    seed: int
    config: Config


def studies(config: Config, more_tests: MoreTests, sizes: Sequence[int], both_ways: bool) -> list[Study]:
    """One study for each direction and corpus size."""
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
    """Yields them seed by seed, so that an unfinished experiment already compares every row."""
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
    """Exchanges source and target, also in the fields that the patterns in `more` name."""
    if files.pairs and not files.columns:
        raise InputError(f"--both-ways needs the columns of {files.pairs} named, as in --columns 1,2.")
    turned = {
        name.format(side): getattr(files, name.format(other))
        for name in ("{}", *more)
        for side, other in (("source", "target"), ("target", "source"))
    }
    return files.model_copy(update={**turned, "columns": files.columns and files.columns[::-1]})


class Forecast:
    """Estimates the training time that is left. A network that several trials share counts once."""

    def __init__(self) -> None:
        self._work_left: dict[str, int] = {}
        self._paces: list[float] = []
        self._smt_left: dict[str, float] = {}

    def expect(self, config: Config, pairs: int, held_out: int = 0) -> None:
        if not config.ensemble:
            self._smt_left[repr(config)] = _SMT_PAIR * pairs + _SMT_LINE * held_out
        # No vocabulary has been learnt yet, so no pieces can be counted.
        epochs = planned_epochs(config.train, pairs, 0, is_pretrained=bool(config.pretrained))
        work = pairs * epochs * config.model.embedding
        self._work_left |= dict.fromkeys(_networks(config), work)

    def finish(self, config: Config, seconds: Iterable[float]) -> None:
        self._smt_left.pop(repr(config), None)
        for network, taken in zip(_networks(config), seconds, strict=True):
            if work := self._work_left.pop(network, 0):
                self._paces.append(taken / work)

    def __str__(self) -> str:
        seconds = mean(self._paces or [_FIRST_GUESS]) * sum(self._work_left.values())
        seconds += sum(self._smt_left.values())
        basis = "at the pace so far" if self._paces else "as a first guess for a CPU"
        return f"About {tqdm.format_interval(seconds)} of training left, {basis}."


def _networks(config: Config) -> list[str]:
    return [repr(config.model_copy(update={"ensemble": (member,)})) for member in config.ensemble]
