"""The gaps of an XLIFF file."""

from collections.abc import Iterator, Sequence

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.xliff import XliffFile
from reorder_tf.formats.filling.document import Gap, Warn
from reorder_tf.formats.filling.languages import new_language


class XliffDocument(XliffFile):
    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterator[Gap]:
        for part in self.parts:
            declared = self.languages(part)
            if new := new_language(self.path, declared, languages, warn):
                self.set_target_language(part, new)
            elif self.is_version_2 and not declared[1]:
                raise InputError(f"{self.path} must name its target language. Give --target-lang.")
            for segment in self.segments(part):
                if segment.is_untranslated and not segment.source.is_blank:
                    yield Gap(segment.line, [segment.source.text], segment.translate)
