"""The codes and names that clients know a model's languages by."""

from collections.abc import Sequence

from langcodes import Language

from reorder_tf.runtime.progress import warn
from reorder_tf.text.languages import fit, is_widely_known, known_tag

AUTO = "auto"
_UNNAMED = "src", "tgt"


def languages_of(name: str, stated: Sequence[str]) -> tuple[str, str]:
    """What the export states, or else what a `name` such as fa-en says."""
    tags = [tag for part in name.split("-") if (tag := known_tag(part)) and is_widely_known(tag)]
    named = tags if len(tags) == name.count("-") + 1 == 2 else _UNNAMED
    source, target = (own or other for own, other in zip(stated, named, strict=True))
    if source == _UNNAMED[0] or target == _UNNAMED[1]:
        warn(
            f"{name} does not name its languages, so clients must call them {source} and {target}. "
            "To mend that, name its folder like fa-en."
        )
    return source, target


def name_of(code: str) -> str:
    """In English. A private code is its own name."""
    return Language.get(tag).display_name() if (tag := known_tag(code)) else code


def misfit(asked: Sequence[str], languages: Sequence[str]) -> int | None:
    """0 for the very same pair, more for other regions, and None for other languages."""
    source = 0 if asked[0] == AUTO else fit(asked[0], languages[0])
    target = fit(asked[1], languages[1])
    return None if source is None or target is None else source + target
