"""TER for scripts without spaces. Over characters, sacreBLEU's own search takes seconds a sentence."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein, Prefix
from sacrebleu.metrics import TER
from sacrebleu.metrics.lib_ter import BeamEditDistance, trace_to_alignment
from sacrebleu.metrics.ter import TERScore

from reorder_tf.text.scripts import WITHOUT_WORD_SPACES

_CHARACTER = regex.compile(rf"[{WITHOUT_WORD_SPACES}]\p{{M}}*")
_LONGEST, _FARTHEST, _MOST_SHIFTS = 10, 50, 1000  # Tercom's limits on the shifts that are tried.
_SEED = 12345  # sacreBLEU's, so that all metrics see the same resamples.


class CharacterTER(TER):
    """sacreBLEU's TER with `asian_support`, which itself parts only Han, and not kana or Thai."""

    def __init__(self, references: Sequence[str]) -> None:
        super().__init__(normalized=True, asian_support=True, references=[references])
        self.tokenizer_signature += "-char"
        self._references = list(map(self._units, references))
        self._lengths = np.array(list(map(len, self._references)))

    def corpus_score(self, hypotheses: Sequence[str], *_: object, **__: object) -> TERScore:
        edits, length = self._edits(hypotheses).sum().item(), self._lengths.sum().item()
        return TERScore(100 * (edits / length), edits, length)

    def p_values(self, systems: Sequence[Sequence[str]], resamples: int) -> list[float]:
        """Paired bootstrap of each later system against the first."""
        first, *others = map(self._edits, systems)
        drawn = np.random.default_rng(_SEED).choice(len(first), (resamples, len(first)))
        found = []
        for gaps in (edits - first for edits in others):
            seen = abs(gaps.sum()) / self._lengths.sum()
            resampled = abs(gaps[drawn].sum(1)) / self._lengths[drawn].sum(1).clip(1)
            found.append(
                float(1 + sum(resampled - resampled.mean() > seen)) / (1 + resamples) if seen else 1.0
            )
        return found

    def _units(self, text: str) -> list[str]:
        return self.tokenizer(_CHARACTER.sub(r" \g<0> ", text).rstrip()).split()

    def _edits(self, hypotheses: Sequence[str]) -> np.ndarray:
        pairs = zip(map(self._units, hypotheses), self._references, strict=True)
        return np.array([_edits(units, reference) for units, reference in pairs])


def _edits(units: list[str], reference: list[str]) -> int:
    """Takes the best shift for as long as one helps. Candidates are measured in C."""
    traced, shifts, tried = BeamEditDistance(reference), 0, 0
    while True:
        distance, candidates = Levenshtein.distance(units, reference), []
        for start, size, to in _shifts(units, reference, traced(units)[1]) if reference else ():
            rest, at = units[:start] + units[start + size :], to - size * (to > start + size)
            shifted = rest[:at] + units[start : start + size] + rest[at:]
            candidates.append((Levenshtein.distance(shifted, reference), -size, start, to, shifted))
            if (tried := tried + 1) == _MOST_SHIFTS:
                return shifts + distance
        if not candidates or min(candidates)[0] >= distance:
            return shifts + distance
        shifts, units = shifts + 1, min(candidates)[-1]


def _shifts(units: list[str], reference: list[str], trace: str) -> Iterator[tuple[int, int, int]]:
    """The start, size and goal of each run that is wrong where it stands, and is missed elsewhere."""
    aligned, missed, wrong = trace_to_alignment(trace.translate(str.maketrans("id", "di")))
    goals = [0, *(aligned[at] + 1 for at in range(len(reference)))]
    for start in range(len(units)):
        for there in range(max(start - _FARTHEST, 0), min(start + _FARTHEST + 1, len(reference))):
            shared = Prefix.similarity(units[start : start + _LONGEST], reference[there : there + _LONGEST])
            for size in range(1, shared + 1):
                is_there = start <= aligned[there] < start + size
                if any(wrong[start : start + size]) and any(missed[there : there + size]) and not is_there:
                    yield from ((start, size, to) for to, _ in groupby(goals[there : there + size + 1]))
