"""The content of an Android string, read as aapt reads it, and written back."""

import re
from collections.abc import Iterator
from copy import deepcopy
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from reorder_tf.formats.placeholders import is_placeholder
from reorder_tf.formats.resources.escapes import escaped, unescaped
from reorder_tf.formats.xml_files import Element, name_of

_RUN = re.compile(r'(?s)"|[ \t\r\n]+|(?:\\.|[^"\\ \t\r\n])+')
_TAG = r"</?[A-Za-z][^<>]*>"
_FRAGILE_SPACE = re.compile(r"^ | $|(?<= ) ")


class AndroidText:
    """In `text`, styles are tags. An `<xliff:g>` is the placeholder that it holds, or else `{its_id}`."""

    def __init__(self, element: Element) -> None:
        self._element, self._is_quoted, self._has_escaped_tags = element, False, False
        self._markup: dict[str, str] = {}  # The XML for each token.
        self.text = unescaped("".join(self._pieces(element)).strip(" "))

    def write(self, translation: str, into: Element) -> None:
        """Replaces an element's content. Raises ValueError if the tags are not soundly nested."""
        tokens = [*map(re.escape, sorted(self._markup, key=len, reverse=True))]
        parts = re.split(
            f"({'|'.join(tokens + [_TAG] * (not self._has_escaped_tags)) or '(?!)'})", translation
        )
        parts[::2] = [escaped(words, "'\"") for words in parts[::2]]
        # No token holds a NUL, so the words can be treated as one text.
        words = _FRAGILE_SPACE.sub(r"\\u0020", re.sub(r"^(?=[@?])", r"\\", "\0".join(parts[::2])))
        if len(parts) == 1 and b"<![CDATA[" in etree.tostring(self._element, with_tail=False):
            into.text, into[:] = words if "]]>" in words else etree.CDATA(words), []
            return
        parts[::2] = map(escape, words.split("\0"))
        parts[1::2] = [self._markup.get(token, token) for token in parts[1::2]]
        prefixes = "".join(
            f" xmlns:{name}={quoteattr(uri)}" for name, uri in self._element.nsmap.items() if name
        )
        try:
            written = etree.fromstring(f"<string{prefixes}>{''.join(parts)}</string>")
        except etree.XMLSyntaxError:
            raise ValueError(f"the tags of {translation!r} are not soundly nested") from None
        into.text, into[:] = written.text, list(written)

    def _pieces(self, element: Element) -> Iterator[str]:
        """Still with their escapes."""
        yield from self._words(element.text)
        for inner in element:
            if name_of(inner) == "g":
                content = AndroidText(inner).text
                name = re.sub(r"\W", "_", inner.get("id") or content, flags=re.ASCII)
                token = content if is_placeholder(content) else f"{{{name}}}"
                yield self._token(token, etree.tostring(deepcopy(inner), encoding="unicode", with_tail=False))
            elif name := name_of(inner):
                attributes = "".join(f" {key}={quoteattr(value)}" for key, value in inner.items())
                is_empty = not (inner.text or len(inner))
                yield self._token(f"<{name}{attributes}{'/' * is_empty}>")
                yield from () if is_empty else (*self._pieces(inner), self._token(f"</{name}>"))
            yield from self._words(inner.tail)

    def _words(self, written: str | None) -> Iterator[str]:
        """Outside double quotes, a run of white space is one space."""
        self._has_escaped_tags |= bool(re.search(_TAG, written or ""))
        for run in _RUN.findall(written or ""):
            if run == '"':
                self._is_quoted = not self._is_quoted
            elif run.strip(" \t\r\n"):
                yield run.replace("\\ ", r"\u0020")
            else:
                yield run.replace(" ", r"\u0020") if self._is_quoted else " "

    def _token(self, token: str, markup: str = "") -> str:
        while self._markup.setdefault(token, markup or token) != (markup or token) and token.endswith("}"):
            token = f"{token[:-1]}_}}"
        return escaped(token, "")
