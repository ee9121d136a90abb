"""Weblate replaces each placeholder and tag by a marker that holds its offset, such as [X12X].

The model gets the marker in braces, as {X12X}, and so treats it as any other placeholder.
"""

import re
from collections import defaultdict
from itertools import combinations

_MARKER, _IN_BRACES = re.compile(r"\[(X[0-9]+X)\]"), re.compile(r"\{(X[0-9]+X)\}")
# A string's flags in Weblate decide which of these it masks, and a request does not tell us the flags.
_MASKED_KINDS = (
    r"<[^>]+>|&#?\w+;",
    r"%(?:[0-9]+\$|\([^)]+\))?[-+#0]*(?:[0-9]+|\*)?(?:\.[0-9]+)?(?:hh?|ll?|[Lzjt])?[A-Za-z@%]",
    r"%\w+%|%L?[0-9]+|\$[0-9]+",
    r"[$%]?\{[^{}]*\}|\{\{[^{}]*\}\}",
)


def with_braces(text: str) -> str:
    """A text from Weblate, as the model gets it."""
    return _MARKER.sub(r"{\1}", text)


def with_brackets(translation: str) -> str:
    """Undoes `with_braces`."""
    return _IN_BRACES.sub(r"[\1]", translation)


def masked_pairs(source: str, target: str) -> list[tuple[str, str]]:
    """An approved pair in each form in which Weblate may ask for it, for the memory to hold as well."""
    kinds = [kind for kind in _MASKED_KINDS if re.search(kind, source)]
    choices = ("|".join(some) for size in range(len(kinds)) for some in combinations(kinds, size + 1))
    return list(dict(_masked(source, target, pattern) for pattern in choices).items())


def _masked(source: str, target: str, pattern: str) -> tuple[str, str]:
    markers: defaultdict[str, list[str]] = defaultdict(list)

    def in_source(found: re.Match[str]) -> str:
        markers[found[0]].append(marker := f"{{X{found.start()}X}}")
        return marker

    def in_target(found: re.Match[str]) -> str:
        """Equal placeholders take their markers in turn. One that the source lacks stays as it is."""
        return markers[found[0]].pop(0) if markers[found[0]] else found[0]

    return re.sub(pattern, in_source, source), re.sub(pattern, in_target, target)
