"""A web page, or a fragment of one."""

import re
from collections import deque
from pathlib import Path

import webencodings
from turbohtml import Token, TokenType, tokenize

from reorder_tf.errors import InputError
from reorder_tf.formats.documents.cutting import cut
from reorder_tf.formats.documents.html.reader import ATTRIBUTE, HtmlReader, Language, spell, tokens
from reorder_tf.formats.documents.passage import new_direction, sources
from reorder_tf.formats.documents.pieces import Damage
from reorder_tf.formats.documents.prose import (
    MAX_TEXT_BYTES,
    limited,
    passages_among,
    read_bytes,
    read_marked,
)

_CHARSET = re.compile(r"""(?i)((?:<meta\s[^<>]*?charset|^<\?xml\s[^<>]*?encoding)\s*=\s*["']?)([\w.:-]+)""")
_HEAD_BYTES = 4096


class Html:
    def __init__(self, text: str, mark: str = "") -> None:
        _check_end(text)
        self._mark, self._parts = mark, cut(limited(HtmlReader().pieces(text)), spell)
        self.passages = list(passages_among(self._parts))

    @classmethod
    def read(cls, path: Path, encoding: str) -> "Html":
        """What is not in `encoding` is read in the one that it declares."""
        try:
            mark, text = read_marked(path, encoding)
        except InputError:
            stated = _CHARSET.search(read_bytes(path, MAX_TEXT_BYTES)[:_HEAD_BYTES].decode("latin-1"))
            if not (known := stated and webencodings.lookup(stated[2])):
                raise
            mark, text = read_marked(path, known.codec_info.name)
        return cls(text, mark)

    def saved(self, language: str) -> bytes:
        """In UTF-8. The page says so, and names its new language and direction."""
        parts = (
            f'"{language}"' if language and isinstance(part, Language) else part
            for part in sources(self._parts)
        )
        return (self._mark + _declared("".join(parts), new_direction(self.passages))).encode()


def _check_end(text: str) -> None:
    """A tag that is added at the end gets swallowed if the file was cut off."""
    last = deque(limited(tokenize(f"{text}<hr>", capture_source=True)), 1)
    if not last or last[0].source != "<hr>":
        line = last[0].line if last else 1
        raise Damage("it ends inside a tag, a comment or a script. Get a whole copy, or close that", line)


def _declared(page: str, direction: str) -> str:
    found = list(tokens(page))
    is_declared = any(_CHARSET.match(raw) for token, raw in found if _starts(token, "meta"))

    def declared(token: Token | None, raw: str) -> str:
        if _CHARSET.match(raw):
            return _CHARSET.sub(lambda old: old[0] if old[2].lower() == "utf-8" else f"{old[1]}utf-8", raw)
        if _starts(token, "head") and not is_declared and not page.isascii():
            return f'{raw}<meta charset="utf-8"/>'
        if direction and (_starts(token, "html") or (_starts(token, "body") and "dir" in raw.lower())):
            others = ATTRIBUTE.sub(lambda one: "" if one[1].lower() == "dir" else one[0], raw[:-1])
            return f'{others.rstrip()} dir="{direction}">'
        return raw

    return "".join(declared(*pair) for pair in found)


def _starts(token: Token | None, name: str) -> bool:
    return token is not None and token.type == TokenType.START_TAG and token.tag == name
