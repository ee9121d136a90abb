"""How long an experiment will still train."""

from collections.abc import Iterable
from statistics import mean

from tqdm import tqdm

from pipelines.config import Config

_FIRST_GUESS = 0.05  # Seconds that a network takes for each training pair, at default sizes on a CPU.


class Forecast:
    """A network that several trials share counts once."""

    def __init__(self) -> None:
        self._pairs_left: dict[str, int] = {}
        self._paces: list[float] = []

    def expect(self, config: Config, pairs: int) -> None:
        self._pairs_left |= dict.fromkeys(_networks(config), pairs)

    def finish(self, config: Config, seconds: Iterable[float]) -> None:
        for network, taken in zip(_networks(config), seconds, strict=True):
            if pairs := self._pairs_left.pop(network, 0):
                self._paces.append(taken / pairs)

    def __str__(self) -> str:
        seconds = mean(self._paces or [_FIRST_GUESS]) * sum(self._pairs_left.values())
        basis = "at the pace so far" if self._paces else "as a first guess for a CPU"
        return f"About {tqdm.format_interval(seconds)} of training left, {basis}."


def _networks(config: Config) -> list[str]:
    return [repr(config.model_copy(update={"ensemble": (member,)})) for member in config.ensemble]
