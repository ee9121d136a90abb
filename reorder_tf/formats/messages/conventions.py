"""What frameworks write into a message besides its words: choices, wrapped lines, quotes and tags."""

import re

from reorder_tf.formats.messages.icu import Translate, is_icu
from reorder_tf.formats.messages.plurals import plurals_of
from reorder_tf.formats.placeholders import same_placeholders, without_placeholders

_NUMBER = r"\s*(?:[-+]?(?:\d+(?:\.\d+)?|Inf)|\*)\s*"
_INTERVAL = rf"\{{{_NUMBER}(?:,{_NUMBER})*\}}|[\[\]]{_NUMBER}(?:,{_NUMBER})?[\[\]]"
_BRANCH = re.compile(rf"(?s)(\s*(?:{_INTERVAL}|(?:zero|one|two|few|many|some|more|other):(?=\s))?)(.*)")
_PIPE = re.compile(r"(?<!\|)\|(?!\|)")  # Two stand for one that is text.
_COUNT = re.compile(r"%count%|:count\b")
_OTHER_USE = re.compile(
    r"(?m)^\s*\||\|[ \t]*$"  # A table's row.
    r"|\s\|[^\s|][^|\n]*(?<=\S)\|(?![\w\[\]{])"  # A substitution of reST.
    r"|(?:://|=)[^\s<>]*\||(?<![\w-])--?[A-Za-z]|\n\Z"  # An address, or text for a terminal.
)
_BRACKETS = ("(", ")"), ("[", "]"), ("{", "}")

_DATE_FIELD = "yy+|YY+|MM+|dd+|DD|HH|hh|kk|mm|ss|SSS|EEE+|LLL+|ccc+|QQQ+|GGG+|tt"
_DATE_NAME = "(?:yM+|M+)E*d|yM+|jms?|[Hh]ms|hmma|LTS?|P+p+|PP+"  # ICU's skeletons, Moment's and date-fns's.
_DATE_WORD = re.compile(
    rf"(?:{_DATE_FIELD})++(?:T(?:{_DATE_FIELD})++)?[adAZXz]*|([A-Za-z])\1*|{_DATE_NAME}|[Dd]o|jS|ha"
)
_JAVA_TIME = re.compile(r"%(?:\d+\$|<)?[tT][A-Za-z]\b")
_IN_DATE_PATTERN = re.compile(r"'[^']*'|\[[^][]*\]|[年月日時时分秒년월일]")  # Words that are meant as text.

_BLOCK = re.compile(r"[ \t]*\r?\n[ \t]+\S")  # A template's text begins on a line of its own.
_WRAP = re.compile(r"(\S)[ \t]*\r?\n[ \t]+(?=\S)(?![-*•+]\s|\d+[.)]\s)")
_LAID_OUT = re.compile(r"[^\s.!?](?:  |\t)[ \t]*\S|(?<![\w-])--?[A-Za-z]|(?i:usage:)")  # Columns, or options.
_MEANT_BREAK = re.compile(r"\n(?![ \t]+\S)")
_DOUBLED = re.compile(r"\w''[\w{]")
_PHRASE_TAG = re.compile(r"\{(\d+|[biu^_]+)>|<(\d+|[biu^_]+)\}")


def is_date_pattern(text: str) -> bool:
    """Whether it tells a program how to write a date or a time, as `dd.MM.yyyy HH:mm` and `M/d/yy` do."""
    fields = without_placeholders(_JAVA_TIME.sub(" yy ", text))
    words = re.findall(r"[^\W\d_]+", _IN_DATE_PATTERN.sub(" ", fields))
    if not all(map(_DATE_WORD.fullmatch, words)):
        return False
    # A single letter is mostly no field, as in `Y/N`.
    has_fields = len(set(words) & {*"dMyjmYhHisgF", "jS"}) > 1 or words == ["h", "a"]
    is_units = fields != text and set(words) <= set("dhms")  # As in `%d h %d m`.
    return bool(not is_units and (has_fields or re.search(f"{_DATE_FIELD}|{_DATE_NAME}", " ".join(words))))


def has_branches(text: str) -> bool:
    """Whether words stand inside its braces, as in ICU's messages and MediaWiki's `{{PLURAL:$1|a|b}}`."""
    return is_icu(text) or bool(re.search(r"\{\{[A-Za-z]+:[^{}|]*\|", text))


def translate_pipes(text: str, translate: Translate, language: str, must_count: bool) -> str | None:
    """None if the pipes part no branches. With `must_count`, they do only beside an interval or a count."""
    branches = [(found[1], found[2]) for part in _PIPE.split(text) if (found := _BRANCH.match(part))]
    if len(branches) < 2 or _OTHER_USE.search(text) or not all(_is_whole(words) for _, words in branches):
        return None
    has_intervals = any(interval.strip() for interval, _ in branches)
    if must_count and not (has_intervals or _COUNT.search(text)):
        return None
    plurals = plurals_of(language)
    if plurals and plurals.forms != 2 == len(branches) and not has_intervals and _COUNT.search(text):
        # Without intervals, a branch is picked by its place among the language's forms.
        is_alike = same_placeholders(branches[0][1], branches[1][1])
        branches = [branches[not plurals.takes_singular(form, is_alike)] for form in range(plurals.forms)]
    return "|".join(interval + translate(words) for interval, words in branches)


def _is_whole(branch: str) -> bool:
    """A pipe inside brackets, a tag or code is part of them."""
    in_tag = re.search(r"<[A-Za-z][^<>]*$", branch)
    return not (in_tag or branch.count("`") % 2) and all(
        branch.count(a) == branch.count(b) for a, b in _BRACKETS
    )


def unwrapped(text: str) -> str:
    """Joins the indented lines of a sentence. Paragraphs, lists and what is laid out for a terminal stay."""
    is_block = _BLOCK.match(text)
    if _LAID_OUT.search(text) or (not is_block and _MEANT_BREAK.search(text)):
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
