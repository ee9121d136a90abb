"""What all resource files offer, and which text of a source each translation is made from."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, Self

from reorder_tf.formats.messages.conventions import has_branches
from reorder_tf.formats.messages.plurals import CATEGORIES, categories_of
from reorder_tf.formats.placeholders import same_placeholders, without_placeholders

Steps = tuple[str | int, ...]  # Names, and places in arrays.

WORDLESS = "without words"  # The rule that keeps a text which `has_words` denies.
COLOUR = r"#(?:[0-9A-Fa-f]{3,4}){1,2}"
_FOR_PROGRAMS = re.compile(
    rf"{COLOUR}|[a-z]+://\S+|[a-z][a-z\d]+(?:[._]\w+)+"  # An address, or a key's or a class's name.
    r"|true|false|ltr|rtl|[a-z]{2}-[A-Z]{2}|(?:sans-)?serif(?:-[a-z]+)*"  # A setting, a locale or a font.
    r"|[Mm] ?-?[\d.]+[ ,][-\d\s,.AaCcHhLlMmQqSsTtVvZz]+"  # An icon's outline.
)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r"}
_ESCAPE = re.compile(r"(?s)\\(?:[uU]([0-9A-Fa-f]{4})|(.))")


class Key(NamedTuple):
    """`form` is a plural category, or empty. A plural's forms share their `steps`."""

    steps: Steps
    form: str = ""

    def __str__(self) -> str:
        return ".".join(map(str, self.steps)) + self.form

    @property
    def later_forms(self) -> list["Key"]:
        """Those that follow it in CLDR's order."""
        return [self._replace(form=form) for form in CATEGORIES[CATEGORIES.index(self.form) + 1 :]]

    def context(self, source: str) -> str:
        """Its context in the memory. A key that repeats its source is none."""
        return "" if str(self) == source else str(self)


class Text(NamedTuple):
    line: int
    text: str


Texts = Mapping[Key, Text]


class Resource(ABC):
    """A file in one language. Bad input raises InputError. `content` is read in place of the file."""

    language = ""  # Empty if its content does not tell.
    texts: Texts  # All that it was read with and that is meant to be translated, in order.
    kept: Mapping[str, int] = {}  # How many other strings it has, by the rule that they are no texts.

    @abstractmethod
    def __init__(self, path: Path, encoding: str, content: bytes | None = None) -> None: ...

    @abstractmethod
    def put(self, key: Key, text: str, source: Self, origin: Key) -> None:
        """Sets or adds a text, after the pattern of the source's `origin`. Raises ValueError to refuse."""

    @abstractmethod
    def saved(self, language: str) -> bytes:
        """In UTF-8. A `language` replaces the one that it states."""

    def held_beside(self, translation: Path) -> set[Key]:
        """Its keys that other files beside its `translation` hold, and which that must not repeat."""
        return set()

    def drop_untranslatable(self) -> None:  # noqa: B027
        """Removes what belongs in the source language's file alone. Most formats have nothing of the kind."""

    def fitted(self, translation: str, origin: Key) -> str:
        """The translation of a text as the app must get it."""
        return translation


def has_words(text: str) -> bool:
    """Whether there is anything in it to translate."""
    has_letters = has_branches(text) or any(map(str.isalpha, without_placeholders(text)))
    return has_letters and not _FOR_PROGRAMS.fullmatch(text)


def is_filled(key: Key, texts: Texts) -> bool:
    """Whether the key is there, and its text is not blank."""
    return key in texts and bool(texts[key].text.strip())


def origins(sources: Texts, language: str, targets: Collection[Key] = ()) -> dict[Key, Key]:
    """Each key of a translation, with the key to translate for it. Plurals gain the language's forms.

    A plural that the `targets` have begun keeps their forms, and takes none that only the source needs.
    """
    begun, found = {key.steps for key in targets if key.form}, {}
    for key in sources:
        other = key._replace(form="other")
        if not (key.form and _is_plural(other, sources)):
            found[key] = key
        elif key == other:
            found |= _forms(other, sources, language, targets if key.steps in begun else sources)
    return found


def unlike_arrays(sources: Texts, targets: Texts) -> set[Key]:
    """The keys in arrays that have two lengths, whose items therefore cannot be matched."""
    lengths = [dict(place for key in texts for place in _places(key)) for texts in (sources, targets)]
    unlike = {array for array, last in lengths[0].items() if lengths[1].get(array, last) != last}
    return {key for key in sources if any(array in unlike for array, _ in _places(key))}


def _is_plural(other: Key, sources: Texts) -> bool:
    """A key such as `type_other` is none if it stands alone, and its text has no count."""
    if other not in sources:
        return False
    forms = sum(other._replace(form=form) in sources for form in CATEGORIES)
    return forms > 1 or not same_placeholders(sources[other].text, "")


def _forms(other: Key, sources: Texts, language: str, kept: Collection[Key]) -> Iterator[tuple[Key, Key]]:
    is_ordinal = str(other.steps[-1]).endswith("_ordinal_")  # As i18next names them.
    counts = {category.name: category.counts for category in categories_of(language, is_ordinal)}
    for key in (other._replace(form=form) for form in CATEGORIES):
        if key.form in counts or key in kept:
            # `One file` will not do for a form that also serves 0 or 21.
            is_wide = key.form != "other" and len(counts.get(key.form, ())) > 1
            fits = key in sources and (
                not is_wide or same_placeholders(sources[key].text, sources[other].text)
            )
            yield key, key if fits else other


def _places(key: Key) -> Iterator[tuple[Steps, int]]:
    return ((key.steps[:depth], step) for depth, step in enumerate(key.steps) if isinstance(step, int))


def unescaped(written: str) -> str:
    """Reads the escapes of Android and Apple. A backslash before any other sign gives that sign."""
    text = _ESCAPE.sub(
        lambda found: chr(int(found[1], 16)) if found[1] else _LETTERS.get(found[2], found[2]), written
    )
    # An emoji is written as two surrogates.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


def escaped(text: str, quotes: str) -> str:
    """`quotes` are those that need a backslash."""
    letters = {sign: f"\\{letter}" for letter, sign in _LETTERS.items()}
    return text.translate(str.maketrans(letters | {sign: f"\\{sign}" for sign in f"\\{quotes}"}))
