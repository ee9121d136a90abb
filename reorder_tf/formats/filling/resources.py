"""The gaps of an app's resource file."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.filling.document import Gap, Saved, Warn
from reorder_tf.formats.filling.languages import check_source, new_language
from reorder_tf.formats.messages.icu import is_icu
from reorder_tf.formats.placeholders import without_placeholders
from reorder_tf.formats.resources.drafts import Draft, read_drafts
from reorder_tf.formats.resources.files import language_of_resource, open_resource
from reorder_tf.formats.resources.string_catalog import StringCatalog
from reorder_tf.formats.resources.texts import Key, Text, Texts, origins, unlike_arrays
from reorder_tf.text.languages import EXACT, IMPLIED, choose, fit

Put = Callable[[str, str], None]  # Takes a text, and one of these states.
_NEW, _DRAFT, _APPROVED = "new", "needs_review", "translated"  # Xcode's words.
_ADDRESS_OR_COLOUR = re.compile(r"[a-z]+://\S+|#[0-9A-Fa-f]{6}")


class ResourceDocument:
    """A file in the source language. Its translation is a file of the same kind, with `drafts` beside it."""

    def __init__(self, path: Path, encoding: str, existing: Path | None = None) -> None:
        self._path, self._open = path, partial(open_resource, encoding=encoding)
        self._source, self._target = self._open(path), self._open(path)
        self._existing: Path | None = None
        self._earlier: list[Draft] = []
        self._drafts: dict[Key, Draft] = {}
        self._language = ""
        if existing:
            self.add_to(existing)

    @property
    def drafts(self) -> list[Draft]:
        """With those of the existing file, and the texts that were left in the source language."""
        return [*self._earlier, *self._drafts.values()]

    def add_to(self, existing: Path) -> None:
        """The translation is then that file, with what it lacks."""
        self._existing, self._target, self._earlier = (
            existing,
            self._open(existing),
            list(read_drafts(existing).values()),
        )

    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterator[Gap]:
        language = self._checked(languages, warn)
        sources, done = self._source.texts, self._target.texts if self._existing else {}
        if not any(_has_words(source.text) for source in sources.values()):
            warn(f"{self._path} holds no text to translate.")
        if unmatched := unlike_arrays(sources, done):
            warn(f"{self._existing}: arrays of another length are left alone ({min(map(str, unmatched))}).")
        for key, origin in origins(sources, language, done).items():
            if key not in unmatched and not _is_filled(key, done):
                yield from _gap(key, sources[origin], partial(self._put, key, origin))

    def saved(self) -> Saved:
        return Saved(self._target.saved(self._language), drafts=self.drafts)

    def _checked(self, languages: Sequence[str], warn: Warn) -> str:
        """The translation's language, which is empty if nothing tells."""
        own = self._source.language or language_of_resource(self._path)
        if fit(languages[1], own) is not None and fit(languages[0], own) is None:
            raise InputError(
                f"{self._path} is in {own} already. Give the source language's file with --input, "
                "and this one with --existing."
            )
        stated = self._existing and (self._target.language or language_of_resource(self._existing))
        if stated:
            self._language = new_language(self._existing or self._path, (own, stated), languages, warn, True)
            return stated
        check_source(self._path, own, languages[0], warn)
        if not languages[1] and self._source.language:
            raise InputError(
                f"{self._path} states its language, so its translation must too. Give --target-lang."
            )
        if not languages[1] and any(key.form == "other" for key in self._source.texts):
            warn(
                f"The plurals of {self._path} keep the source's forms. For the target's, give --target-lang."
            )
        self._language = languages[1]
        return languages[1]

    def _put(self, key: Key, origin: Key, text: str, state: str) -> None:
        self._target.put(key, text, self._source, origin)
        source = self._source.texts[origin].text
        if state == _APPROVED:
            self._drafts.pop(key, None)
        else:
            self._drafts[key] = Draft(
                key.context(source), source, text, "draft" if state == _DRAFT else "untranslated"
            )


class StringCatalogDocument(StringCatalog):
    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterator[Gap]:
        if not languages[1]:
            raise InputError(f"{self.path} holds many languages. Name the one to fill with --target-lang.")
        if fit(languages[1], self.source_language) == EXACT:
            raise InputError(
                f"{self.path} is written in {self.source_language}, which is the model's target."
            )
        check_source(self.path, self.source_language, languages[0], warn)
        (place,) = choose(languages[1:], self.languages, [IMPLIED])
        language = languages[1] if place is None else self.languages[place]
        done = self.translations(language)
        begun, shapes = {key.steps[0] for key in done}, {key.steps for key in done}
        for key, origin in origins(self.sources, language, done).items():
            # A translator may have varied an entry in another way than its source.
            is_alike = key.steps in shapes or key.steps[0] not in begun
            if is_alike and _is_filled(origin, self.sources) and not _is_filled(key, done):
                yield from _gap(key, self.sources[origin], partial(self.put, key, language))


def _has_words(text: str) -> bool:
    has_letters = is_icu(text) or any(map(str.isalpha, without_placeholders(text)))
    return has_letters and not _ADDRESS_OR_COLOUR.fullmatch(text)


def _is_filled(key: Key, texts: Texts) -> bool:
    return key in texts and bool(texts[key].text.strip())


def _gap(key: Key, source: Text, put: Put) -> Iterator[Gap]:
    """The source stands in until it is filled, since an app may crash on a missing form."""

    def fill(translations: list[str], needs_review: bool) -> None:
        put(translations[0], _DRAFT if needs_review else _APPROVED)

    with suppress(ValueError):  # Filling it fails likewise, and is reported.
        put(source.text, _NEW if _has_words(source.text) else _APPROVED)
    if _has_words(source.text):
        yield Gap(
            source.line,
            [source.text],
            fill,
            context=key.context(source.text),
            is_message=True,
            note=lambda _: None,
        )
