"""How long an experiment will still train."""

from collections.abc import Iterable
from statistics import mean

from tqdm import tqdm

from pipelines.config.run import Config
from reorder_tf.data.epochs import planned_epochs

_FIRST_GUESS = 1.5e-5  # A CPU's seconds for one pair, one epoch and one unit of the embeddings' width.


class Forecast:
    """A network that several trials share counts once."""

    def __init__(self) -> None:
        self._work_left: dict[str, int] = {}
        self._paces: list[float] = []

    def expect(self, config: Config, pairs: int) -> None:
        epochs = planned_epochs(config.train, pairs, target_pieces=0)  # No vocabulary has been learnt yet.
        work = pairs * epochs * config.model.embedding
        self._work_left |= dict.fromkeys(_networks(config), work)

    def finish(self, config: Config, seconds: Iterable[float]) -> None:
        for network, taken in zip(_networks(config), seconds, strict=True):
            if work := self._work_left.pop(network, 0):
                self._paces.append(taken / work)

    def __str__(self) -> str:
        seconds = mean(self._paces or [_FIRST_GUESS]) * sum(self._work_left.values())
        basis = "at the pace so far" if self._paces else "as a first guess for a CPU"
        return f"About {tqdm.format_interval(seconds)} of training left, {basis}."


def _networks(config: Config) -> list[str]:
    return [repr(config.model_copy(update={"ensemble": (member,)})) for member in config.ensemble]
