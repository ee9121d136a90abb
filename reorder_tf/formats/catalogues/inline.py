"""The inline codes of TMX and XLIFF: as protected spans in a text, and back as elements."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass

from reorder_tf.formats.placeholders import PLACEHOLDER
from reorder_tf.formats.xml_files import Element, name_of

_ENCLOSING, _STARTS, _ENDS = {"g", "pc"}, {"bpt", "bx", "sc"}, {"ept", "ex", "ec"}
_ANNOTATIONS = {"hi", "mrk", "sm", "em"}  # They mark text, and stand for nothing in the document.
_OWN_TAG = re.compile(r'<[gx] id="\d+"/?>|</g>')

Numbers = dict[tuple[str, int], int]


@dataclass(eq=False)
class _Code:
    element: Element
    native: str  # What it stands for in the original document, if the file tells.
    opener: "_Code | None" = None
    closer: "_Code | None" = None
    token: str = ""


class CodedText:
    """An element's content as `text`. A code is its native placeholder or tag, or else a tag of ours.

    `data` is XLIFF 2's original data. A translation takes its `source`'s numbers for the same codes.
    """

    def __init__(
        self, element: Element, data: Mapping[str, str] | None = None, source: "CodedText | None" = None
    ) -> None:
        self._data = data or {}
        pieces = list(self._pieces(element))
        self._codes = [piece for piece in pieces if isinstance(piece, _Code)]
        self._words = "".join(piece for piece in pieces if isinstance(piece, str))
        self._numbers: Numbers = dict(source._numbers) if source else {}
        self._pair_markers()
        self._name_codes()
        self.text = "".join(piece if isinstance(piece, str) else piece.token for piece in pieces)

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    def write(self, translation: str, into: Element) -> None:
        """Fills an empty element. Raises ValueError unless the codes are the source's, soundly nested."""
        left = list(self._codes)
        tokens = sorted({code.token for code in left}, key=len, reverse=True)
        parts = re.split(f"({'|'.join(map(re.escape, tokens))})", translation) if left else [translation]
        if stray := set(_OWN_TAG.findall("".join(parts[::2]))) - set(_OWN_TAG.findall(self._words)):
            raise ValueError(f"the translation adds {min(stray)}")
        parents, opened = [into], list[_Code]()
        _add_text(into, parts[0])
        for token, text in zip(parts[1::2], parts[2::2], strict=True):
            closers = [code.closer for code in reversed(opened)]
            fitting = (*closers, *(code for code in left if not code.opener))
            if not (code := next((code for code in fitting if code and code.token == token), None)):
                raise ValueError(f"the translation repeats or misplaces {token}")
            left.remove(code)
            if code.opener:
                opened.remove(code.opener)
            elif code.closer:
                opened.append(code)
            if name_of(code.element) not in _ENCLOSING:
                parents[-1].append(deepcopy(code.element))
                parents[-1][-1].tail = None
            elif not code.opener:
                parents[-1].append(into.makeelement(code.element.tag, code.element.attrib))
                parents.append(parents[-1][-1])
            elif parents.pop().attrib != code.element.attrib:
                raise ValueError("the translation's tags overlap")
            _add_text(parents[-1], text)
        if left:
            raise ValueError(f"the translation lacks {left[0].token}")

    def _pieces(self, element: Element) -> Iterator[str | _Code]:
        yield element.text or ""
        for inner in element:
            name = name_of(inner)
            if name in _ENCLOSING:
                opener = _Code(inner, self._data.get(inner.get("dataRefStart"), ""))
                opener.closer = _Code(inner, self._data.get(inner.get("dataRefEnd"), ""), opener)
                yield from (opener, *self._pieces(inner), opener.closer)
            elif name in _ANNOTATIONS and not _is_protected(inner):
                yield from self._pieces(inner)
            elif name and name not in ("sm", "em"):
                native = self._data.get(inner.get("dataRef")) or inner.get("equiv-text") or inner.get("equiv")
                yield _Code(inner, "".join(inner.itertext()) or native or "")
            elif (entity := getattr(inner, "name", None)) is not None:  # One that an outside DTD declares.
                yield f"&{entity};"
            yield inner.tail or ""

    def _pair_markers(self) -> None:
        """Pairs starts with ends. Those that overlap, or whose partner is in another segment, stand alone."""
        opened: list[_Code] = []
        for code in self._codes:
            name = name_of(code.element)
            if name in _STARTS or code.closer:
                opened.append(code)
            elif code.opener:
                del opened[opened.index(code.opener) :]
            elif name in _ENDS:
                while opened and not opened[-1].closer and any(_ends(code, start) for start in opened):
                    if _ends(code, start := opened.pop()):
                        code.opener, start.closer = start, code

    def _name_codes(self) -> None:
        seen: Counter[str] = Counter()
        for code in self._codes:
            if code.opener:
                continue
            ends = [code, code.closer] if code.closer else [code]
            if self._are_plain([end.native for end in ends]):
                tokens = [end.native for end in ends]
            else:
                identity = code.element.get("x") or code.element.get("id") or code.native
                seen[identity] += 1
                number = self._numbers.setdefault((identity, seen[identity]), len(self._numbers) + 1)
                tokens = [f'<g id="{number}">', "</g>"] if code.closer else [f'<x id="{number}"/>']
            for end, token in zip(ends, tokens, strict=True):
                end.token = token

    def _are_plain(self, natives: list[str]) -> bool:
        is_tag_pair = natives[-1].startswith("</") and natives[0].startswith(f"<{natives[-1][2:-1]}")
        return (len(natives) == 1 or is_tag_pair) and all(
            PLACEHOLDER.fullmatch(native) and native not in self._words and not _OWN_TAG.match(native)
            for native in natives
        )


def _is_protected(element: Element) -> bool:
    return name_of(element) == "mrk" and (
        element.get("translate") == "no" or element.get("mtype") == "protected"
    )


def _ends(end: _Code, start: _Code) -> bool:
    def link(code: _Code) -> str | None:
        return next(filter(None, map(code.element.get, ("i", "startRef", "rid", "id"))), None)

    return name_of(start.element) in _STARTS and link(end) == link(start)


def _add_text(parent: Element, text: str) -> None:
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text
