"""The gaps of documents, which are their passages."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.documents.passage import Passage
from reorder_tf.formats.documents.pieces import Damage
from reorder_tf.formats.documents.prose import Prose
from reorder_tf.formats.documents.registry import read_document
from reorder_tf.formats.filling.document import Gap, Saved, Warn
from reorder_tf.text.languages import known_tag


class ProseDocument:
    """A document as `fill` sees it."""

    def __init__(self, prose: Prose) -> None:
        self._prose, self._language = prose, ""
        self._passages = [passage for passage in prose.passages if not passage.doubt]

    @classmethod
    def read(cls, path: Path, encoding: str) -> "ProseDocument":
        """Reads any kind of document, by its ending."""
        return cls(read_document(path, encoding))

    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterator[Gap]:
        """A gap for each passage that is surely prose."""
        self._language = known_tag(languages[1]) or ""
        return map(_gap, self._passages)

    def saved(self) -> Saved:
        """The file, and what became of the words in it that are not translated."""
        filled = {at: passage for at, passage in enumerate(self._passages) if passage.is_translated}
        try:
            content = self._prose.saved(self._language)
        except Damage as damage:
            raise InputError(f"The translation could not be read again: {damage}.") from None
        reason = "its translation would have changed the structure of the document"
        failed = {at: reason for at, passage in filled.items() if not passage.is_translated}
        kept, left = self._prose.account()
        return Saved(content, failed, left, kept)


def _gap(passage: Passage) -> Gap:
    def revise(translations: list[str], warn: Warn) -> list[str]:
        if (translation := passage.without_empty_pairs(translations[0])) != translations[0]:
            warn("a link or a style came back without words, so it keeps those of the source")
        return [translation]

    def fill(translations: list[str], needs_review: bool) -> None:
        passage.translate(passage.with_spaces(translations[0]) if needs_review else translations[0])

    return Gap(passage.line, [passage.text], fill, revise=revise)
