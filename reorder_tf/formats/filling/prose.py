"""The gaps of documents, which are all their passages."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reorder_tf.formats.documents.passage import Passage
from reorder_tf.formats.documents.prose import Prose
from reorder_tf.formats.documents.registry import read_document
from reorder_tf.formats.filling.document import Gap, Warn
from reorder_tf.formats.resources.drafts import Draft
from reorder_tf.text.languages import known_tag


class ProseDocument:
    def __init__(self, prose: Prose) -> None:
        self._prose, self._language = prose, ""
        self.drafts: list[Draft] = []

    @classmethod
    def read(cls, path: Path, encoding: str) -> "ProseDocument":
        return cls(read_document(path, encoding))

    def gaps(self, languages: Sequence[str], warn: Warn | None = None) -> Iterator[Gap]:
        self._language = known_tag(languages[1]) or ""
        return map(self._gap, self._prose.passages)

    def saved(self) -> bytes:
        return self._prose.saved(self._language)

    def _gap(self, passage: Passage) -> Gap:
        def revise(translations: list[str], warn: Warn) -> list[str]:
            if (translation := passage.without_empty_pairs(translations[0])) != translations[0]:
                warn("a link or a style came back without words, so it keeps those of the source")
            return [translation]

        def fill(translations: list[str], needs_review: bool) -> None:
            passage.translate(translations[0])
            self.drafts += [Draft("", passage.text, translations[0])] * needs_review

        return Gap(passage.line, [passage.text], fill, revise=revise)
