"""Numbers: where one begins and ends, and how each side of a corpus writes them."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

import regex
from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_group_symbol

from reorder_tf.text.languages import base_code
from reorder_tf.text.rules import BINDER, Rewrites

ASCII_DIGITS, ARABIC_DIGITS, PERSIAN_DIGITS = "0123456789", "٠١٢٣٤٥٦٧٨٩", "۰۱۲۳۴۵۶۷۸۹"
_UNITS = r"[%٪‰％°\p{Sc}]"
_FRACTION = "[¼-¾⅐-⅞]"
_DIGITS = rf"\p{{Nd}}+(?:[.,:/⁄٫٬'’{BINDER}-]\p{{Nd}}+)*"
NUMBER = (
    rf"[-+−±]?(?:\p{{Sc}}{BINDER}?[-−]?|٪)?(?:\.?{_DIGITS}(?:{BINDER}?{_FRACTION})?|{_FRACTION})"
    rf"(?:°[CF]|{BINDER}?{_UNITS})?"
)
_BIND_GROUP = (r"(\p{Nd}) (\p{Nd}{3})($|\P{Nd})", rf"\1{BINDER}\2\3")
# Keeps `10 000`, `50 %` and `€ 5` in one word. A match takes up the next space, so groups need two rounds.
BIND_NUMBERS: Rewrites = (
    _BIND_GROUP,
    _BIND_GROUP,
    (rf"(\p{{Nd}}) ({_FRACTION}|{_UNITS}(?:$|[^\p{{L}}\p{{Nd}}]))", rf"\1{BINDER}\2"),
    (r"((?:^| )\p{Sc}) (\p{Nd})", rf"\1{BINDER}\2"),
)
_ZEROS = {"arab": "٠", "arabext": "۰", "beng": "০", "deva": "०", "mymr": "၀", "olck": "᱐", "tibt": "༠"}
_ENOUGH_EVIDENCE = 3
_DECIMAL = regex.compile(r"\p{Nd}*([.,٫])\p{Nd}{1,2}|\p{Nd}{1,3}(?:[.,٬]\p{Nd}{3})+([.,٫])\p{Nd}{1,2}")
_GROUPED = regex.compile(r"\p{Nd}{1,3}(?:([.,٬'’" + BINDER + r"])\p{Nd}{3})+(?:[.,٫]\p{Nd}{1,2})?")


@cache
def to_ascii_digits() -> Rewrites:
    zeros = [point for point in range(0x80, 0x10000) if unicodedata.decimal(chr(point), None) == 0]
    return tuple((f"[{''.join(chr(zero + value) for zero in zeros)}]", str(value)) for value in range(10))


def usual_digits(characters: Counter[str], language: str) -> str:
    """The digits that a text has most of, or else those that CLDR gives its language."""
    locale = _locale(language)
    default = _ZEROS.get(locale.default_numbering_system, "0") if locale else "0"
    zeros: Counter[str] = Counter()
    for character, count in characters.items():
        if character.isdecimal():
            zeros[chr(ord(character) - unicodedata.decimal(character))] += count
    zero = zeros.most_common(1)[0][0] if zeros else default
    # Persian is often typed with Arabic digits, which cleaning mends.
    zero = default if (zero, default) == (ARABIC_DIGITS[0], PERSIAN_DIGITS[0]) else zero
    return "".join(chr(ord(zero) + value) for value in range(10))


def usual_separators(sample: Sequence[str], language: str, digits: str) -> tuple[str, str]:
    """The decimal point and the mark between groups, from `sample` or else CLDR. Empty if unknown."""
    decimal = group = ""
    if locale := _locale(language):
        system = "latn" if digits == ASCII_DIGITS else "default"
        decimal = get_decimal_symbol(locale, numbering_system=system)
        group = get_group_symbol(locale, numbering_system=system)
    text = "\n".join(sample).replace("\u202f", BINDER)
    points: Counter[str] = Counter()
    groups: Counter[str] = Counter()
    for before, number in regex.findall(rf"(\p{{Lu}}\p{{L}}* |\p{{L}})?({_DIGITS})", text):
        # After a name, 3.11 is a version.
        if (found := _DECIMAL.fullmatch(number)) and not (before and found[1] == "."):
            points[found[1] or found[2]] += 1
        if found := _GROUPED.fullmatch(number):
            groups[found[1]] += 1
    shown_group = _clear_winner(groups)
    decimal = _clear_winner(points) or decimal or {",": ".", ".": ","}.get(shown_group, "")
    group = shown_group or group
    if group in (decimal, ""):
        group = {",": ".", ".": ",", "٫": "٬"}.get(decimal, "")
    return decimal, group


def _clear_winner(votes: Counter[str]) -> str:
    mark, count = next(iter(votes.most_common(1)), ("", 0))
    return mark if count >= max(_ENOUGH_EVIDENCE, 0.75 * votes.total()) else ""


def _locale(language: str) -> Locale | None:
    for name in (language.replace("-", "_"), base_code(language)):
        try:
            return Locale.parse(name)
        except (UnknownLocaleError, ValueError):
            continue
    return None
