"""The gaps of an XLIFF file."""

from collections.abc import Callable, Iterator, Sequence

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import keys_among
from reorder_tf.formats.catalogues.xliff import Segment, XliffFile
from reorder_tf.formats.filling.document import Gap, Warn
from reorder_tf.formats.filling.languages import new_language
from reorder_tf.formats.messages.icu import is_icu
from reorder_tf.formats.xml_files import Element

_SIZE = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}"
_IN_CHARACTERS = ("maxwidth", f"{_SIZE}sizeRestriction", "{MQXliff}maxlengthchars")
_IN_BYTES = ("maxbytes", f"{_SIZE}storageRestriction")
# Of a width in pixels, the default, we know only that a character takes at least one.
_COUNTABLE = ("char", "glyph", "col", "pixel", "byte")


class XliffDocument(XliffFile):
    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterator[Gap]:
        for part in self.parts:
            declared, segments = self.languages(part), list(self.segments(part))
            is_translated = any(
                not (one.is_untranslated or one.needs_review or one.translation == one.source.text)
                for one in segments
            )
            if new := new_language(self.path, declared, languages, warn, is_translated):
                self.set_target_language(part, new)
            elif self.is_version_2 and not declared[1]:
                raise InputError(f"{self.path} must name its target language. Give --target-lang.")
            keys = keys_among((segment.source.text for segment in segments), self.path, warn)
            for segment in segments:
                if segment.is_untranslated and not (segment.source.is_blank or segment.is_locked):
                    yield _gap(segment)._replace(is_key=segment.source.text in keys)


def _gap(segment: Segment) -> Gap:
    source = segment.source

    def revise(translations: list[str], warn: Warn) -> list[str]:
        if (translation := source.in_fixed_order(translations[0])) != translations[0]:
            warn("its codes may not be reordered, so they were put back in the source's order")
        if doubt := excess(segment.holder, source.without_codes(translation), segment.beside):
            warn(doubt)
        if source.has_sub_flows:
            warn("the text inside its codes is copied, and still needs translating")
        return [translation]

    def fill(translations: list[str], needs_review: bool) -> None:
        # A message has as many branches as its language needs, each with its codes.
        segment.translate(translations[0], needs_review, may_repeat=is_icu(source.text))

    return Gap(
        segment.line,
        [source.text],
        fill,
        segment.shares_a_draft,
        segment.context,
        True,
        revise,
        note=lambda _: None,
    )


def excess(holder: Element, translation: str, beside: Callable[[], str]) -> str:
    """Says what limit it passes, or nothing. `beside` gives the text of the unit's other sentences."""
    stated = {
        name: value
        for one in (*reversed(list(holder.iterancestors())), holder)
        for name, value in one.items()
    }
    unit = stated.get("size-unit", "pixel")
    for name in (*_IN_CHARACTERS, *_IN_BYTES):
        most = stated.get(name, "").rpartition(",")[2].strip()
        if most.isdecimal() and int(most) and (name != "maxwidth" or unit in _COUNTABLE):
            in_bytes, text = name in _IN_BYTES or (name, unit) == ("maxwidth", "byte"), translation + beside()
            if (size := len(text.encode()) if in_bytes else len(text)) > int(most):
                return f"it has {size:,} {'bytes' if in_bytes else 'characters'}, and the limit is {most}"
    return ""
