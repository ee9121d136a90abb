"""The interlinear texts of FieldWorks Language Explorer (`.flextext`)."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import regex

from reorder_tf.formats.field.labels import FieldSentence, Label, pairs_of
from reorder_tf.formats.pairs import Pair, Request
from reorder_tf.formats.plain_text import one_line
from reorder_tf.formats.xml_files import Element, name_of, read_elements

_CLOSES = regex.compile(r"[\p{Pe}\p{Pf}\p{Term}…]")
_OPENS = regex.compile(r"[\p{Ps}\p{Pi}¿¡]")


def read_flextext(path: Path, request: Request) -> Iterator[Pair]:
    """Each phrase with its free translation. Glosses, literal translations and notes are not read."""
    return pairs_of(path, _phrases(path), request)


def joined_words(tokens: Iterable[str]) -> str:
    """A sentence from its words and signs, which interlinear tools keep apart and without their spaces."""
    parts, is_tight, in_quotes = [""], True, False
    for token in filter(None, map(str.strip, tokens)):
        # A straight quote opens and closes in turn.
        closes = in_quotes if token[0] == '"' else _CLOSES.match(token) and not token[-1].isalnum()
        if is_tight or closes:
            parts[-1] += token
        else:
            parts.append(token)
        in_quotes ^= token.count('"') % 2 == 1
        is_tight = in_quotes if token[-1] == '"' else bool(_OPENS.match(token[-1]))
    return one_line(parts)


def _phrases(path: Path) -> Iterator[FieldSentence]:
    for element in read_elements(path, "document", "a FLEx text"):
        if name_of(element) == "phrases":
            for phrase in element.xpath("phrase | word"):  # Some versions of FLEx call a phrase a word.
                baselines = _baselines(phrase) | _items(phrase, "txt")
                texts = {
                    Label(system, system, is_vernacular=True): text for system, text in baselines.items()
                }
                texts |= {Label(system, system): text for system, text in _items(phrase, "gls").items()}
                yield FieldSentence(phrase.sourceline, texts)
            element.clear()


def _baselines(phrase: Element) -> dict[str, str]:
    """The phrase in each writing system that most of its words have. Most exports hold only the words."""
    words = [(_items(word, "txt"), _items(word, "punct")) for word in phrase.iterfind("words/word")]
    systems = Counter(system for forms, _ in words for system in forms)
    return {
        system: joined_words(
            forms.get(system) or [*forms.values(), *signs.values(), ""][0] for forms, signs in words
        )
        for system, count in systems.items()
        if 2 * count >= max(systems.values())
    }


def _items(element: Element, kind: str) -> dict[str, str]:
    """The element's items of this kind, by writing system."""
    items = element.iterfind(f"item[@type='{kind}']")
    return {item.get("lang", ""): text for item in items if (text := one_line(["".join(item.itertext())]))}
