"""The inline codes of TMX and XLIFF: as protected spans in a text, and back as elements."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile

from reorder_tf.errors import InputError
from reorder_tf.formats.xml_files import Element, name_of

MAX_CODES = 1_000  # In one source or translation.

_ENCLOSING, _STARTS, _ENDS = {"g", "pc"}, {"bpt", "bx", "sc"}, {"ept", "ex", "ec"}
_ANNOTATIONS = {"hi", "mrk", "sm", "em"}  # They mark text, and stand for nothing in the document.
_OUR_TAG = re.compile(r'<[gx] id="\d+"/?>|</g>')
# What a code may show as. A memory is keyed by such texts, so a wider pattern would lose its hits.
_PLAIN = re.compile(
    r"</?[A-Za-z][\w:.-]*(?:\s[^<>]*)?/?>|\$?\{\w*(?:[:!][^{}\s]*)?\}|&(?:\w+|#\w+);"
    r"|%(?:\(\w+\)|\d+\$)?[-+#0]*\d*(?:\.\d+)?(?:hh?|ll?|z)?[sdiuxXfeEgGc]",
    re.ASCII,
)
_COPY = "_copy"

Numbers = dict[tuple[str, int], int]


@dataclass(eq=False)
class _Code:
    element: Element
    native: str  # What it stands for in the original document, if the file tells.
    opener: "_Code | None" = None
    closer: "_Code | None" = None
    token: str = ""
    rest: tuple[Element, ...] = ()  # Of a protected range: all after its `<sm>`, with the `<em>` last.


class CodedText:
    """An element's content as `text`. A code is its native placeholder or tag, or else a tag of ours.

    `data` is XLIFF 2's original data. A translation takes its `source`'s numbers for the same codes.
    """

    def __init__(
        self, element: Element, data: Mapping[str, str] | None = None, source: "CodedText | None" = None
    ) -> None:
        if sum(1 for _ in element.iterdescendants()) > MAX_CODES:
            raise InputError(
                f"{element.getroottree().docinfo.URL}, line {element.sourceline}: more than {MAX_CODES:,} "
                "inline codes in one text. Split it, or export the file with fewer tags."
            )
        self._data = data or {}
        self.open_ranges: set[str] = set()  # Those that are protected, and do not end beside their start.
        pieces = list(self._pieces(element))
        self._codes = [piece for piece in pieces if isinstance(piece, _Code)]
        self._words = "".join(piece for piece in pieces if isinstance(piece, str))
        self._numbers: Numbers = dict(source._numbers) if source else {}
        self._pair_markers()
        self._name_codes(source)
        self.text = "".join(piece if isinstance(piece, str) else piece.token for piece in pieces)

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    @property
    def has_sub_flows(self) -> bool:
        """Whether a code holds text of its own, such as an image's `alt`."""
        return any((sub.text or "").strip() for code in self._codes for sub in code.element.iter("{*}sub"))

    def without_codes(self, translation: str) -> str:
        """The text that a reader would see."""
        return "".join(self._split(translation)[::2])

    def in_fixed_order(self, translation: str) -> str:
        """If it parts or swaps codes that cannot be reordered, all take the source's order again."""
        parts, tokens = self._split(translation), [code.token for code in self._codes]
        starts = {code.token: code.element.get("canReorder") for code in self._codes if not code.opener}
        written = [token for token in parts[1::2] if token in starts]
        # Such a code must follow the one that it follows in the source.
        fixed = {pair for pair in pairwise(starts) if starts[pair[1]] == "no"}
        if sorted(parts[1::2]) == sorted(tokens) and not fixed <= set(pairwise(written)):
            parts[1::2] = tokens
        return "".join(parts)

    def write(self, translation: str, into: Element, may_repeat: bool = False) -> None:
        """Fills an empty element. Raises ValueError unless the codes are the source's, soundly nested.

        With `may_repeat`, each may be used any number of times.
        """
        parts = self._split(translation)
        if stray := set(_OUR_TAG.findall("".join(parts[::2]))) - set(_OUR_TAG.findall(self._words)):
            raise ValueError(f"the translation adds {min(stray)}")
        parents, opened, uses = [into], list[_Code](), Counter[_Code]()
        _add_text(into, parts[0])
        for token, text in zip(parts[1::2], parts[2::2], strict=True):
            closers = [code.closer for code in reversed(opened) if code.closer and code.closer.token == token]
            others = sorted(
                (one for one in self._codes if one.token == token and not one.opener), key=uses.__getitem__
            )
            if not (code := next(iter(closers or others), None)) or (uses[code] and not may_repeat):
                raise ValueError(f"the translation repeats or misplaces {token}")
            if code.opener:
                opened.remove(code.opener)
            elif code.closer:
                opened.append(code)
            if name_of(code.element) not in _ENCLOSING:
                parents[-1].extend(_copy(one, uses[code]) for one in (code.element, *code.rest))
                parents[-1][-1].tail = None
            elif not code.opener:
                parents[-1].append(_copy(into.makeelement(code.element.tag, code.element.attrib), uses[code]))
                parents.append(parents[-1][-1])
            elif parents.pop().get("id", "").partition(_COPY)[0] != code.element.get("id", ""):
                raise ValueError("the translation's tags overlap")
            uses[code] += 1
            _add_text(parents[-1], text)
        unused = [] if may_repeat else [code for code in self._codes if not uses[code]]
        if lacking := unused or [code.closer for code in opened if code.closer]:
            raise ValueError(f"the translation lacks {lacking[0].token}")

    def _split(self, translation: str) -> list[str]:
        """Text and codes by turns."""
        tokens = sorted({code.token for code in self._codes}, key=len, reverse=True)
        return re.split(f"({'|'.join(map(re.escape, tokens))})", translation) if tokens else [translation]

    def _pieces(self, element: Element) -> Iterator[str | _Code]:
        yield element.text or ""
        for inner in (inners := iter(element)):
            name = name_of(inner)
            if name in _ENCLOSING:
                opener = _Code(inner, self._data.get(inner.get("dataRefStart"), ""))
                opener.closer = _Code(inner, self._data.get(inner.get("dataRefEnd"), ""), opener)
                yield from (opener, *self._pieces(inner), opener.closer)
            elif name == "sm" and _is_protected(inner):
                if rest := _up_to_end(inner):
                    yield _Code(inner, "", rest=rest)
                    *_, inner = islice(inners, len(rest))
                else:
                    self.open_ranges.add(inner.get("id"))
            elif name in _ANNOTATIONS and not _is_protected(inner):
                yield from () if _is_deleted(inner) else self._pieces(inner)
            elif name:
                native = self._data.get(inner.get("dataRef")) or inner.get("equiv-text") or inner.get("equiv")
                yield _Code(inner, "".join(inner.itertext()) or native or "")
            elif (entity := getattr(inner, "name", None)) is not None:  # One that an outside DTD declares.
                yield f"&{entity};"
            yield inner.tail or ""

    def _pair_markers(self) -> None:
        """Pairs starts with ends. Those that overlap, or whose partner is in another segment, stand alone."""
        opened: list[_Code] = []
        links = {code: _link(code.element) for code in self._codes}
        for code in self._codes:
            name = name_of(code.element)
            if name in _STARTS or code.closer:
                opened.append(code)
            elif code.opener:
                del opened[opened.index(code.opener) :]
            elif name in _ENDS:
                loose = takewhile(lambda start: not start.closer, reversed(opened))
                if start := next((start for start in loose if links[start] == links[code]), None):
                    del opened[opened.index(start) :]
                    code.opener, start.closer = start, code

    def _name_codes(self, source: "CodedText | None") -> None:
        seen: Counter[str] = Counter()
        for code in self._codes:
            if code.opener:
                continue
            ends = [code, code.closer] if code.closer else [code]
            if self._are_plain([end.native for end in ends]):
                tokens = [end.native for end in ends]
            else:
                names = map(code.element.get, ("x", "copyOf", "id"))
                identity = next(filter(None, names), code.native).partition(_COPY)[0]
                # A translation's further copies of a code are the source's last.
                if not (source and seen[identity]) or (identity, seen[identity] + 1) in source._numbers:
                    seen[identity] += 1
                number = self._numbers.setdefault((identity, seen[identity]), len(self._numbers) + 1)
                tokens = [f'<g id="{number}">', "</g>"] if code.closer else [f'<x id="{number}"/>']
            for end, token in zip(ends, tokens, strict=True):
                end.token = token

    def _are_plain(self, natives: list[str]) -> bool:
        is_tag_pair = natives[-1].startswith("</") and natives[0].startswith(f"<{natives[-1][2:-1]}")
        return (len(natives) == 1 or is_tag_pair) and all(
            _PLAIN.fullmatch(native) and native not in self._words and not _OUR_TAG.match(native)
            for native in natives
        )


def _is_protected(mark: Element) -> bool:
    stated = {name.rpartition("}")[2]: value for name, value in mark.items()}  # ITS has a `translate` too.
    return stated.get("translate") == "no" or stated.get("mtype") == "protected"


def _is_deleted(mark: Element) -> bool:
    """A tracked change, of Trados or of memoQ."""
    return mark.get("mtype", "").endswith("-deleted") or mark.get("{MQXliff}tctype") == "del"


def _up_to_end(start: Element) -> tuple[Element, ...]:
    """What follows an `<sm>`, with its `<em>` last. Nothing if that is not its sibling."""
    following = tuple(start.itersiblings())
    ends = (
        at for at, one in enumerate(following, 1) if name_of(one) == "em" and _link(one) == start.get("id")
    )
    return following[: next(ends, 0)]


def _link(marker: Element) -> str | None:
    return next(filter(None, map(marker.get, ("i", "startRef", "rid", "id"))), None)


def _copy(element: Element, number: int) -> Element:
    """XLIFF 2 wants ids to be unique. In 1.2 they may repeat, and Angular takes them for names."""
    copy = deepcopy(element)
    for name in ("id", "startRef"):
        if number and "document:2" in str(copy.tag) and copy.get(name):
            copy.set(name, f"{copy.get(name)}{_COPY}{number}")
    return copy


def _add_text(parent: Element, text: str) -> None:
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text
