"""The mark before a label's access key: `&File` in Qt and Windows, `_File` in GTK, `~File` in LibreOffice."""

import re
from collections.abc import Iterable

import regex

from reorder_tf.formats.messages.icu import Translate

_LETTER = r"[^\W_]"
# No key is among these, and none is put there.
_SYNTAX = re.compile(
    r"</?[A-Za-z][^<>]*>|\{[^{}]*\}|%(?:\([^()]*\)|\w+%|[-+#\d.$@]*)\w*|(?<![\w:]):\w+|[$@\\]\w+|&&|&#?\w+;"
    r"|`[^`]*`|(?<!\S)\S*(?:://|\w[@?=]\w|\w\.[a-z]{2})\S*"
)
_APPENDED = re.compile(r" ?\(([&_~])([A-Za-z0-9])\)")  # As in Chinese, Japanese and Korean.
_UNSPELT = re.compile("[\u2e80-\u9fff\uac00-\ud7af]")
_ENDING = re.compile(r"(?:\.\.\.|[…:：\s])*$")
_BEFORE_CAPITAL = regex.compile(r"(?<!\S)[&_]\p{Lu}\p{Ll}")
_LONGEST_LABEL = 120
_AMPERSAND = "{ampersand}"


def uses_underscores(texts: Iterable[str]) -> bool:
    """Whether these are the texts of a program that marks its keys with `_`."""
    return sum(found[0] == "_" for text in texts if (found := _mark(text, False))) > 1


def is_clearly_label(text: str) -> bool:
    """Outside a catalogue, only a mark before a capitalised word counts: `rock&roll` has none."""
    return bool(_BEFORE_CAPITAL.search(text) and _mark(text, False))


def translate_label(text: str, translate: Translate, underscores: bool) -> str:
    """Takes the mark off, and puts it back. With `underscores`, the one in `Show pre_view` counts too."""
    if appended := _APPENDED.search(text):
        mark, key, plain = appended[1], appended[2], text[: appended.start()] + text[appended.end() :]
    elif found := _mark(text, underscores):
        mark, key, plain = found[0], text[found.end()], text[: found.start()] + text[found.end() :]
    else:
        mark, key, plain = "", "", text
    translation = translate(plain.replace("&&", _AMPERSAND))
    if mark == "&" or "&&" in plain:
        translation = re.sub(r"&(?!#?\w+;)(?=\s)", "&&", translation).replace(_AMPERSAND, "&&")
    return _marked(translation, mark, key) if mark else translation


def _masked(text: str) -> str:
    return _SYNTAX.sub(lambda found: "\0" * len(found[0]), text)


def _mark(text: str, underscores: bool) -> re.Match[str] | None:
    if len(text) > _LONGEST_LABEL:
        return None
    masked = _masked(text)
    for sign in "&_~":
        marks = list(re.finditer(rf"{sign}(?={_LETTER})", masked))
        if len(marks) == 1 and (sign == "&" or masked.count(sign) == 1) and _is_key(marks[0], underscores):
            return marks[0]
    return None


def _is_key(mark: re.Match[str], underscores: bool) -> bool:
    before, after = mark.string[: mark.start()], mark.string[mark.end() :]
    stem = re.split(r"\W", before)[-1]
    if stem and (after[0].isupper() or after[0].isdigit()):  # R&D, Drag&Drop, MAX_SIZE, file_2
        return False
    if mark[0] == "&":
        return True
    if mark[0] == "~" and after[0].isdigit():
        return False
    is_label = (before + after).lstrip("\0 ")[:1].isupper() and not re.search(r"[^.]\.$", after)
    return (underscores and (is_label or not stem)) or (is_label and (not stem or stem.istitle()))


def _marked(translation: str, mark: str, key: str) -> str:
    """Before the same letter if there is one, and at the start of a word if it can be."""
    masked, same = _masked(translation), re.escape(key)
    for place in (rf"(?i)\b{same}", f"(?i){same}", *[r"[^\W\d_]"] * (not _UNSPELT.search(translation))):
        if found := re.search(place, masked):
            return translation[: found.start()] + mark + translation[found.start() :]
    return _ENDING.sub(lambda ending: f"({mark}{key.upper()}){ending[0]}", translation, count=1)
