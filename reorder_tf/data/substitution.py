"""Teaches a dictionary's entries in sentences: each takes the place of a rare word and its translation."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from reorder_tf.data.headwords import RARE
from reorder_tf.data.negation import WordPair
from reorder_tf.data.records import Hint, TrainingPair
from reorder_tf.text.codec import Codec
from reorder_tf.text.rules import bare
from reorder_tf.text.subwords import UNKNOWN

_SHARE = 0.6  # Of the hinted forms.
_COMMONEST = 0.01  # The share of the pairs that may hold a word which gives up its place.


class Substituter:
    """Takes the `entries` of one source word that is rare in `pairs`, if the codec can spell them."""

    def __init__(self, entries: Iterable[WordPair], pairs: Sequence[TrainingPair], codec: Codec) -> None:
        self._normalize, self._most = codec.source.normalize, max(_COMMONEST * len(pairs), RARE)
        self._uses = Counter(self._normalize(word) for pair in pairs for word in pair.source)
        self._alike = defaultdict(list)
        for (word, *others), words in entries:
            translation = "".join(words)
            is_copied = codec.source.is_copied(word) or any(map(codec.target.is_span, words))
            is_spelt = UNKNOWN not in codec.target_subwords.encode(translation)
            if is_spelt and not (others or is_copied) and self._uses[self._normalize(word)] <= RARE:
                self._alike[self._ending(word)].append((bare(word), bare(translation)))

    def __call__(
        self,
        source: list[str],
        target: list[str],
        phrases: Sequence[tuple[range, range]],
        draw: random.Random,
    ) -> Hint | None:
        """May change one of the aligned `phrases` of `source` and `target`, and then gives its hint."""
        uses = {
            (inside, aligned): self._uses[self._normalize(source[inside[0]])]
            for inside, aligned in phrases
            if len(inside) == 1 and self._ending(source[inside[0]]) in self._alike
        }
        if not uses or min(uses.values()) > self._most or draw.random() >= _SHARE:
            return None
        inside, aligned = min(uses, key=uses.__getitem__)
        word, translation = draw.choice(self._alike[self._ending(source[inside[0]])])
        source[inside[0]] = _in_place_of(source[inside[0]], word)
        written = _in_place_of(target[aligned[0]], translation)
        target[aligned.start : aligned.stop] = [written, *[""] * len(aligned[1:])]  # The links stay true.
        return Hint(inside, aligned, translation, is_required=True)

    def _ending(self, word: str) -> str:
        """Words that end alike mostly fit the same place."""
        return self._normalize(word)[-2:]


def _in_place_of(old: str, new: str) -> str:
    return " " * old.startswith(" ") + new
