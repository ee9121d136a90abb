"""gettext's plural forms."""

import gettext
import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from reorder_tf.text.languages import base_code, tag_of

_MOST_FORMS = 10  # Arabic has six.
_COUNTS = range(1001)


class Plurals(NamedTuple):
    """A `Plural-Forms` header, and the form that it picks for each count up to 1,000."""

    header: str
    forms: int
    picks: tuple[int, ...]


@cache
def parse_plurals(header: str) -> Plurals | None:
    """None for a template's `nplurals=INTEGER`, or any other header that does not work."""
    stated = re.fullmatch(r"\s*nplurals\s*=\s*(\d\d?)\s*;\s*plural\s*=([^;]+);?\s*", header)
    if stated and int(stated[1]) <= _MOST_FORMS:
        with suppress(ValueError, ZeroDivisionError, SyntaxError):
            picks = tuple(map(gettext.c2py(stated[2].strip()), _COUNTS))
            if set(picks) <= set(range(int(stated[1]))):
                return Plurals(header, int(stated[1]), picks)
    return None


def plurals_of(language: str) -> Plurals | None:
    """None if Babel does not know the language."""
    from babel.messages.plurals import PLURALS

    known = PLURALS.get(tag_of(language).replace("-", "_")) or PLURALS.get(base_code(language))
    return parse_plurals("nplurals={}; plural={};".format(*known)) if known else None


def plural_pairs(sources: list[str], forms: list[str], plurals: Plurals | None) -> list[tuple[str, str]]:
    """The singular with the form for 1, and the plural with the form for 5: that for 2 may be a dual."""
    if len(sources) == 1:
        return [(sources[0], forms[0])]
    one, many = (plurals.picks[1], plurals.picks[5]) if plurals and plurals.forms == len(forms) else (0, -1)
    plural = sources[1], forms[many]
    return [plural] if one == many % len(forms) else [(sources[0], forms[one]), plural]
