"""The gaps of Xcode's string catalogs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.filling.document import Difference, Gap, Saved, Warn, encoding_of_existing, read_back
from reorder_tf.formats.filling.languages import WrongLanguage, check_source
from reorder_tf.formats.resources.string_catalog import NEEDS_REVIEW, NEW, TRANSLATED, StringCatalog
from reorder_tf.formats.resources.texts import WORDLESS, Key, has_words, is_filled, origins
from reorder_tf.text.languages import EXACT, IMPLIED, choose, fit


class StringCatalogDocument:
    """A catalog holds all its languages. With `existing`, it is that one, with the sources of `path`."""

    def __init__(self, path: Path, encoding: str, existing: Path | None = None) -> None:
        self._catalog = StringCatalog(existing or path, encoding_of_existing(existing, encoding))
        self._entries = list(self._catalog.entries()) if existing else []
        self._language = ""
        self._written: dict[Key, str] = {}
        self._kept: Counter[str] = Counter()
        self.changes: Counter[Difference] = Counter()
        if existing and not existing.samefile(path):
            new, changed, stale = self._catalog.follow(StringCatalog(path, encoding))
            self.changes.update({Difference.NEW: new, Difference.CHANGED: changed, Difference.REMOVED: stale})

    def approved(self) -> Iterator[Entry]:
        """They are known once the gaps have been listed."""
        return (one for one in self._entries if one.languages[1] == self._language and not one.needs_review)

    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterator[Gap]:
        catalog = self._catalog
        if not languages[1]:
            raise InputError(
                f"{catalog.path} holds many languages, and the model does not say which it writes.",
                flags="Name the one to fill with --target-lang.",
            )
        if fit(languages[1], catalog.source_language) == EXACT:
            raise WrongLanguage(
                f"{catalog.path} is written in {catalog.source_language}, which is the model's target."
            )
        check_source(catalog.path, catalog.source_language, languages[0], warn)
        (place,) = choose(languages[1:], catalog.languages, [IMPLIED])
        self._language = languages[1] if place is None else catalog.languages[place]
        done = catalog.translations(self._language)
        begun, shapes = {key.steps[0] for key in done}, {key.steps for key in done}
        for key, origin in origins(catalog.sources, self._language, done).items():
            # A translator may have varied an entry in another way than its source.
            if is_filled(key, done) or (key.steps[0] in begun and key.steps not in shapes):
                self._kept["already translated"] += 1
            elif is_filled(origin, catalog.sources) and (gap := self._gap(key, origin)):
                yield gap

    def saved(self) -> Saved:
        def is_as_meant() -> bool:
            found = StringCatalog(self._catalog.path, "utf-8", content)
            texts = found.translations(self._language)  # A source that stands in reads as blank.
            has_all = all(
                key in texts and texts[key].text in (text, "") for key, text in self._written.items()
            )
            return has_all and found.sources.keys() == self._catalog.sources.keys()

        content = self._catalog.saved()
        read_back(self._catalog.path, is_as_meant)
        return Saved(content, kept=self._kept)

    def _gap(self, key: Key, origin: Key) -> Gap | None:
        line, source = self._catalog.sources[origin]

        def put(text: str, state: str) -> None:
            self._catalog.put(key, self._language, text, state)
            self._written[key] = text

        def fill(translations: list[str], needs_review: bool) -> None:
            put(translations[0], NEEDS_REVIEW if needs_review else TRANSLATED)

        self.changes[Difference.NEW] += 1
        with suppress(ValueError):  # Filling it fails likewise, and is reported.
            put(source, NEW if has_words(source) else TRANSLATED)
        if not has_words(source):
            self._kept[WORDLESS] += 1
            return None
        return Gap(line, [source], fill, context=key.context(source), is_message=True, note=lambda _: None)
