"""What templates and tools write into a sentence, and a model should not see."""

import re

from reorder_tf.formats.messages.icu import Translate

_BLOCK = re.compile(r"[ \t]*\r?\n[ \t]+\S")  # A template's text begins on a line of its own.
_WRAP = re.compile(r"(\S)[ \t]*\r?\n[ \t]+(?=\S)(?![-*•+]\s|\d+[.)]\s)")
_LAID_OUT = re.compile(r"[^\s.!?](?:  |\t)[ \t]*\S|(?<![\w-])--?[A-Za-z]|(?i:usage:)")  # Columns, or options.
_OWN_BREAK = re.compile(r"\n(?![ \t]+\S)")
_DOUBLED = re.compile(r"\w''[\w{]")
_PHRASE_TAG = re.compile(r"\{(\d+|[biu^_]+)>|<(\d+|[biu^_]+)\}")


def unwrapped(text: str) -> str:
    """Joins the indented lines of a sentence. Paragraphs, lists and what is laid out for a terminal stay."""
    is_block = _BLOCK.match(text)
    if _LAID_OUT.search(text) or (not is_block and _OWN_BREAK.search(text)):
        return text
    return _WRAP.sub(lambda wrap: f"{wrap[1]} " if is_block or wrap[1] not in ".!?:" else wrap[0], text)


def translate_quoted(text: str, translate: Translate) -> str:
    """MessageFormat doubles each apostrophe, in Java and in ICU."""
    if not _DOUBLED.search(text) or "'" in text.replace("''", ""):
        return translate(text)
    return translate(text.replace("''", "'")).replace("'", "''")


def translate_tagged(text: str, translate: Translate) -> str:
    """Phrase writes a pair of tags as `{1>text<1}`, which looks like one placeholder."""
    tags: dict[str, str] = {}

    def as_xml(found: re.Match[str]) -> str:
        name = (found[1] or found[2]).replace("^", "sup").replace("_", "sub")
        tags[tag := f"<{'/' * (not found[1])}phrase{name}>"] = found[0]
        return tag

    translation = translate(_PHRASE_TAG.sub(as_xml, text))
    return re.sub(r"</?phrase\w+>", lambda tag: tags.get(tag[0], tag[0]), translation)
