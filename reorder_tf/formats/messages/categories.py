"""CLDR's plural categories."""

from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from reorder_tf.text.languages import base_code, tag_of

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_SAMPLES = (*range(201), 1_000, 1_000_000, Decimal("0.5"), Decimal("1.5"), Decimal("2.1"))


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
