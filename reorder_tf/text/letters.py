"""Signs that a language writes as letters: `+` as a vowel, `'` as a stop, `:` for length, digits for tone."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from reorder_tf.errors import InputError
from reorder_tf.text.languages import base_code, is_widely_known, is_written_in
from reorder_tf.text.rules import any_of
from reorder_tf.text.spans import SYNTAX_CHARACTERS

_APOSTROPHES = "'’"  # Keyboards put one for the other.
_DIGITS = "0123456789"
# Signs of one family share their evidence, since one tone may be rare.
_FAMILIES = (_APOSTROPHES, _DIGITS, "⁰¹²³⁴⁵⁶⁷⁸⁹", *"+:=?!|#@^~*´")
_NEVER = SYNTAX_CHARACTERS + "[]\\.,"
# A letter is in this many distinct words, in this share of them, and this share of its uses are a letter's.
_LEAST_WORDS, _LEAST_SHARE, _LEAST_USES = 10, 0.01, 0.25
_LEAST_SHARE_WITH_DIGITS = 0.05  # Any text has some codes such as "mp3".
# From CLDR 48's alphabets: the signs that people type for a letter such as ʼ, ɨ or ǃ, and its languages.
_TYPED_AS_SIGNS = {
    _APOSTROPHES: "agq br bss cad cic gn ha haw jgo kek lkt mgo mic moh mus nnh nv oka qu quc to uk uz",
    "+": "agq jgo ken lag mas mic nnh",
    ":": "cad kxv moh",
    "?7": "agq cad oka",
    "!|#=": "naq",
    "1": "ce",
}
_WITHOUT_ALPHABET = "ady ary blt brh cch hrx isv kaj kbd kcg la mrh mww sid sus trv trw xdq"  # In CLDR.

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


def learn_letters(sample: Sequence[str], language: str = "") -> str:
    """The signs that `sample`, which has no spans, uses as letters, if the alphabet of `language` allows."""
    possible = _possible_letters(language, sample)
    if not possible:
        return ""
    uses = Counter(_INNER_APOSTROPHE.sub("", " ".join(sample)))
    as_letter, in_words, words = _evidence(sample)
    found = []
    for family in _FAMILIES:
        share = _LEAST_SHARE_WITH_DIGITS if family == _DIGITS else _LEAST_SHARE
        if in_words[family] >= max(_LEAST_WORDS, share * words):
            found += [
                sign for sign in family if sign in possible and as_letter[sign] > _LEAST_USES * uses[sign]
            ]
    return _completed(found)


def letters_by_side(signs: str, samples: Sequence[Sequence[str]]) -> list[str]:
    """Each of the `signs` goes to every side, unless another has it in four times as many words."""
    shares = []
    for sample in samples:
        words = set(" ".join(sample).split())
        shares.append({sign: _share_with(sign, words) for sign in signs})
    return [
        _completed(sign for sign in signs if 4 * share[sign] >= max(other[sign] for other in shares))
        for share in shares
    ]


def _possible_letters(language: str, sample: Sequence[str]) -> str:
    """Any sign may be a letter if CLDR lacks the alphabet, or has it in another script than the sample's."""
    code = base_code(language)
    has_alphabet = is_widely_known(code) and code not in _WITHOUT_ALPHABET.split()
    if not has_alphabet or is_written_in(language, sample) is False:
        return "".join(_FAMILIES)
    return "".join(signs for signs, languages in _TYPED_AS_SIGNS.items() if code in languages.split())


def _evidence(sample: Sequence[str]) -> tuple[Counter[str], Counter[str], int]:
    """Each sign's uses as a letter, each family's distinct words with such a use, and all distinct words."""
    family_of = {sign: family for family in _FAMILIES for sign in family}
    words = Counter(word for line in sample for word in _QUOTATION.sub(r"\1", line).split())
    as_letter: Counter[str] = Counter()
    holders: set[tuple[str, str]] = set()
    for word, uses in words.items():
        for sign in _AS_LETTER.findall(word):
            as_letter[sign] += uses
            # A numbered series, such as "web1" to "web20", counts as one word.
            holders.add((family_of.get(sign, ""), word.lower().strip('.,;!?"' + _DIGITS)))
    return as_letter, Counter(family for family, _ in holders), len(words)


def _share_with(sign: str, words: set[str]) -> float:
    spellings = any_of(_completed(sign))
    touches = regex.compile(rf"[\pL\pM]{spellings}|{spellings}\pL").search
    return sum(bool(touches(word)) for word in words) / max(len(words), 1)


def _completed(signs: Iterable[str]) -> str:
    found = set(signs)
    return "".join(sorted(found.union(_APOSTROPHES) if found.intersection(_APOSTROPHES) else found))
