"""A language's plural forms, as gettext numbers them and as CLDR names them."""

import gettext
import re
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from reorder_tf.text.languages import base_code, tag_of

_MOST_FORMS = 10  # Arabic has six.
_COUNTS = range(1001)
_OFTEN = 5  # To msgfmt, a form for so many counts must show the count.
# Where msginit and CLDR part, in the number of forms, their order or their counts.
_CUSTOMARY = {
    **dict.fromkeys(("ca", "es", "he", "it", "pt"), (2, "(n != 1)")),
    **dict.fromkeys(("fr", "pt_BR"), (2, "(n > 1)")),
    "ga": (3, "n==1 ? 0 : n==2 ? 1 : 2"),
    "lv": (3, "(n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2)"),
}

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_SAMPLES = (*range(201), 1_000, 1_000_000, Decimal("0.5"), Decimal("1.5"), Decimal("2.1"))


class Plurals(NamedTuple):
    """A `Plural-Forms` header, and the form that it picks for each count up to 1,000."""

    header: str
    forms: int
    picks: tuple[int, ...]

    def takes_singular(self, form: int, is_alike: bool) -> bool:
        """`One file` will not do for a form that also serves 0 or 21. One that `is_alike` shows the count."""
        return self.picks[1] == form != self.picks[5] and (is_alike or self.picks.count(form) == 1)

    def may_omit(self, form: int) -> bool:
        """Whether msgfmt lets this form leave arguments out."""
        return self.forms > 1 and self.picks.count(form) < _OFTEN


@lru_cache(256)
def parse_plurals(header: str) -> Plurals | None:
    """None for a template's `nplurals=INTEGER`, or any other header that does not work."""
    forms, rule = re.search(r"nplurals\s*=\s*(\d\d?)\b", header), re.search(r"\bplural\s*=([^;]+)", header)
    if forms and rule and int(forms[1]) <= _MOST_FORMS:
        if not ("nplurals=" in header and "plural=" in header):  # gettext allows no space before `=`.
            header = f"nplurals={forms[1]}; plural={rule[1].strip()};"
        with suppress(ValueError, ZeroDivisionError, SyntaxError):
            picks = tuple(map(gettext.c2py(rule[1].strip()), _COUNTS))
            if set(picks) <= set(range(int(forms[1]))):
                return Plurals(header, int(forms[1]), picks)
    return None


def plurals_of(language: str) -> Plurals | None:
    """Those that msginit gives it, or else CLDR. None if neither knows the language."""
    from babel.messages.plurals import PLURALS

    names = tag_of(language).replace("-", "_"), base_code(language)
    known = next((table[name] for table in (_CUSTOMARY, PLURALS) for name in names if name in table), None)
    return parse_plurals("nplurals={}; plural={};".format(*known)) if known else None


def plural_pairs(sources: list[str], forms: list[str], plurals: Plurals | None) -> list[tuple[str, str]]:
    """The singular with the form for 1, and the plural with the form for 5: that for 2 may be a dual."""
    if len(sources) == 1:
        return [(sources[0], forms[0])]
    one, many = (plurals.picks[1], plurals.picks[5]) if plurals and plurals.forms == len(forms) else (0, -1)
    plural = sources[1], forms[many]
    return [plural] if one == many % len(forms) else [(sources[0], forms[one]), plural]


class Category(NamedTuple):
    """`counts` are a sample of those that it holds."""

    name: str
    counts: tuple[int | Decimal, ...]


@lru_cache(64)
def categories_of(language: str, is_ordinal: bool = False) -> tuple[Category, ...]:
    """In CLDR's order. Empty for a language that it does not know."""
    from babel import Locale
    from babel.localedata import exists

    names = [name for name in (tag_of(language).replace("-", "_"), base_code(language)) if exists(name)]
    if not (language and names):
        return ()
    locale = Locale.parse(names[0])
    rule = locale.ordinal_form if is_ordinal else locale.plural_form
    return tuple(
        Category(name, tuple(count for count in _SAMPLES if rule(count) == name))
        for name in CATEGORIES
        if name in rule.tags or name == "other"
    )
