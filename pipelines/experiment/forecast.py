"""How long an experiment will still train."""

from collections.abc import Iterable
from statistics import mean

from tqdm import tqdm

from pipelines.config.run import Config
from reorder_tf.data.epochs import planned_epochs

_FIRST_GUESS = 1.5e-5  # A CPU's seconds for one pair, one epoch and one unit of the embeddings' width.
_SMT_PAIR, _SMT_LINE = 0.004, 0.1  # The phrase-based row's seconds. A held-out line's include the tuning.


class Forecast:
    """A network that several trials share counts once."""

    def __init__(self) -> None:
        self._work_left: dict[str, int] = {}
        self._paces: list[float] = []
        self._smt_left: dict[str, float] = {}

    def expect(self, config: Config, pairs: int, held_out: int = 0) -> None:
        if not config.ensemble:
            self._smt_left[repr(config)] = _SMT_PAIR * pairs + _SMT_LINE * held_out
        epochs = planned_epochs(config.train, pairs, target_pieces=0)  # No vocabulary has been learnt yet.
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
