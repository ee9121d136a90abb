"""Signs that a language writes as letters: `+` as a vowel, `'` as a stop, `:` for length, digits for tone."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from reorder_tf.errors import InputError
from reorder_tf.text.rules import any_of
from reorder_tf.text.spans import SYNTAX_CHARACTERS

_APOSTROPHES = "'’"  # Keyboards put one for the other.
# Signs of one family share their evidence, since one tone may be rare.
_FAMILIES = (_APOSTROPHES, "0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", *"+:=?!|#@^~*´")
_NEVER = SYNTAX_CHARACTERS + "[]\\.,"
# A letter is in this many distinct words, in this share of them, and this share of its uses are a letter's.
_LEAST_WORDS, _LEAST_SHARE, _LEAST_USES = 10, 0.01, 0.25

_LOWER = r"[\p{Ll}\p{M}]"
_QUOTATION = regex.compile(r"(?<![\pL\pM])['‘](\pL.{0,300}?)['’](?![\pL\pM])")
_INNER_APOSTROPHE = regex.compile(rf"(?<=[\pL\pM])[{_APOSTROPHES}](?=\pL)")  # A letter in any language.
# Where punctuation does not stand.
_AS_LETTER = regex.compile(
    rf"(?<={_LOWER}\pN?)\pN"
    rf"|(?<=[\pL\pM][+:]?)[{_APOSTROPHES}](?!\pL)|(?<![\pL\pM\pN])[{_APOSTROPHES}](?=\pL)"
    rf"|(?<=[\pL\pM][^\s\pL]?)[^\s\pL\pM\pN{_APOSTROPHES}](?=[^\s\pL]?{_LOWER})"
)


def checked_letters(signs: str) -> str:
    """Those of a user's `signs` that are not letters to Unicode already, each once. Spaces may part them."""
    if unfit := regex.search(rf"{any_of(_NEVER)}|[^\S ]|\p{{C}}", signs):
        raise InputError(
            f"{unfit[0]!r} cannot be a letter, as placeholders, tags or numbers are written with it. "
            "Give the signs with nothing between them, such as --letters '+:'."
        )
    return _completed(regex.sub(r"[\pL\pM ]", "", signs))


def learn_letters(sample: Sequence[str]) -> str:
    """The signs that `sample`, which has no spans, uses as letters."""
    uses = Counter(_INNER_APOSTROPHE.sub("", " ".join(sample)))
    as_letter, in_words, words = _evidence(sample)
    found = [
        sign
        for family in _FAMILIES
        if sum(in_words[sign] for sign in family) >= max(_LEAST_WORDS, _LEAST_SHARE * words)
        for sign in family
        if as_letter[sign] > _LEAST_USES * uses[sign]
    ]
    return _completed(found)


def letters_by_side(signs: str, samples: Sequence[Sequence[str]]) -> list[str]:
    """Each of the `signs` goes to every side, unless another has it in four times as many words."""
    shares = []
    for sample in samples:
        words = set(" ".join(sample).split())
        shares.append({sign: _share_with(sign, words) for sign in signs})
    return [
        _completed(sign for sign in signs if 4 * own[sign] >= max(other[sign] for other in shares))
        for own in shares
    ]


def _evidence(sample: Sequence[str]) -> tuple[Counter[str], Counter[str], int]:
    """Each sign's uses as a letter, the distinct words with such a use, and all distinct words."""
    words = Counter(word for line in sample for word in _QUOTATION.sub(r"\1", line).split())
    as_letter: Counter[str] = Counter()
    holders: set[tuple[str, str]] = set()
    for word, uses in words.items():
        for sign in _AS_LETTER.findall(word):
            as_letter[sign] += uses
            holders.add((sign, word.lower().strip('.,;!?"')))
    return as_letter, Counter(sign for sign, _ in holders), len(words)


def _share_with(sign: str, words: set[str]) -> float:
    spellings = any_of(_completed(sign))
    touches = regex.compile(rf"[\pL\pM]{spellings}|{spellings}\pL").search
    return sum(bool(touches(word)) for word in words) / max(len(words), 1)


def _completed(signs: Iterable[str]) -> str:
    found = set(signs)
    return "".join(sorted(found.union(_APOSTROPHES) if found.intersection(_APOSTROPHES) else found))
