"""TER for scripts without spaces."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import regex
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics import TER, lib_ter

from reorder_tf.text.lengths import UNSPACED

_CHARACTER = regex.compile(rf"[{UNSPACED}]\p{{M}}*")


class CharacterTER(TER):
    """sacreBLEU's TER with `asian_support`, which itself parts only Han, and not kana or Thai."""

    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        super().__init__(normalized=True, asian_support=True, references=references)
        self.tokenizer_signature += "-char"

    def _preprocess_segment(self, sent: str) -> str:
        return super()._preprocess_segment(_CHARACTER.sub(r" \g<0> ", sent))

    def _compute_segment_statistics(self, hypothesis: str, ref_kwargs: dict[str, Any]) -> list[float]:
        (reference,) = ref_kwargs["ref_words"]
        return [_edits(hypothesis.split(), reference), len(reference)]


def _edits(words: list[str], reference: list[str]) -> int:
    """sacreBLEU's search for shifts, with candidates measured in C: in Python a sentence takes seconds."""
    if not reference:
        return len(words)
    traced = lib_ter.BeamEditDistance(reference)

    def measure(current: list[str], candidate: list[str]) -> tuple[int, str]:
        return Levenshtein.distance(candidate, reference), traced(current)[1] if candidate is current else ""

    shifts = checked = 0
    while True:
        gain, shifted, checked = lib_ter._shift(words, reference, partial(measure, words), checked)
        if gain <= 0 or checked >= lib_ter._MAX_SHIFT_CANDIDATES:
            return shifts + Levenshtein.distance(words, reference)
        shifts, words = shifts + 1, shifted
