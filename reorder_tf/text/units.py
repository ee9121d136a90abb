"""Word-like units for scripts without spaces, learnt from a corpus."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

import regex

from reorder_tf.text.scripts import UNSPACED
from reorder_tf.text.subwords import Subwords, train_subwords

_LEAST_CHARACTERS, _MOST_UNITS, _LONGEST, _LEAST_USES = 2000, 4000, 8, 3
# In Japanese, a word begins where katakana does, and where kanji follow hiragana.
_UNSPACED_RUN = regex.compile(rf"(?:[{UNSPACED}](?<!\p{{P}}))+")
_KANA_RUN = regex.compile(r"[\p{Katakana}ー]+|\p{Han}*\p{Hiragana}+|[^\p{Katakana}\p{Hiragana}ー]+")


def unit_pattern(sample: Sequence[str]) -> str:
    """Matches the longest known unit of several characters. Empty if `sample` has little such text."""
    runs = [
        run for line in sample for whole in _UNSPACED_RUN.findall(line) for run in _KANA_RUN.findall(whole)
    ]
    characters = sum(map(len, runs))
    if characters < _LEAST_CHARACTERS:
        return ""
    size = len(set("".join(runs))) + min(int(10 * characters**0.5), _MOST_UNITS)
    subwords = Subwords(train_subwords(runs, size, method="unigram"))
    uses = Counter(subwords.surfaces[piece] for run in runs for piece in subwords.encode(run))
    units = [
        unit
        for unit, count in uses.items()
        if 1 < len(unit) <= _LONGEST and count >= _LEAST_USES and not regex.match(r"\p{M}", unit)
    ]
    # A run of katakana is a loanword or a name, known or not.
    return "|".join(filter(None, (r"[\p{Katakana}ー]+", _longest_of(sorted(units)))))


def _longest_of(units: Iterable[str]) -> str:
    """A tree of alternatives, which an engine walks without trying every unit."""
    branches = []
    for first, group in groupby(units, lambda unit: unit[:1]):
        if first:
            rests = [unit[1:] for unit in group]
            branches.append(
                first if rests == [""] else f"{first}(?:{_longest_of(rests)}){'?' * ('' in rests)}"
            )
    return "|".join(branches)
