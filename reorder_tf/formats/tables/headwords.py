"""What a dictionary's table has that others lack: its own column names, and parts of speech."""

from collections.abc import Sequence

import regex

from reorder_tf.formats.tables.headers import language_in
from reorder_tf.text.languages import choose

_HEADWORD = regex.compile(r"(?i)(?:head ?)?words?|lemmas?|lexeme(?: form)?|entry|citation form|vernacular|lx")
_MEANINGS = [
    regex.compile(rf"(?i)(?:\pL+ )?(?:{names})(?:e?s)?(?:[ _(].*)?")
    for names in ("gloss|ge", "translation|meaning|sense", "definition")
]
_PART_OF_SPEECH = regex.compile(
    r"(?i)(?:(?:n|v|a|[mf]|[nv][mfit]r?|s|pn|adj|adv|adp|pron?|prep|post|conj|det|num|inte?rj|intj|part|aux|propn"
    r"|noun|verb|adjective|adverb|pronoun|preposition|conjunction|interjection|numeral|particle"
    r"|proper|(?:in)?transitive)\b[. ]*)+"
)
_MOST = 0.6


def holds_parts_of_speech(values: Sequence[str]) -> bool:
    """Whether a column does."""
    return sum(bool(_PART_OF_SPEECH.fullmatch(value)) for value in values) > _MOST * len(values)


def headword_sides(cells: Sequence[str], text: Sequence[int], languages: Sequence[str]) -> list[int] | None:
    """The two columns under a header such as `Headword, Gloss`, or `Word, Notes, Spanish`."""
    names = [cell.strip() for cell in cells]
    by_language = [
        column for column in choose(languages, list(map(language_in, names))) if column is not None
    ]
    headwords, *meanings = (
        [column for column in text if pattern.fullmatch("".join(names[column : column + 1]))]
        for pattern in (_HEADWORD, *_MEANINGS)
    )
    named = [*headwords[:1], *by_language, *(column for own in meanings for column in own)]
    columns = list(dict.fromkeys([*named, *text]))[:2]
    # A row such as `word, Wort` is an entry.
    is_header = len(by_language) < 2 and (len(set(named)) > 1 or any(meanings[0]))
    return sorted(columns) if is_header and columns[1:] else None
