"""The table of text rules: general ones, and those for particular languages."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import re2
import regex

from reorder_tf.text.languages import base_code, is_persian
from reorder_tf.text.numbers import (
    ARABIC_DIGITS,
    BIND_NUMBERS,
    NUMBER,
    PERSIAN_DIGITS,
    to_ascii_digits,
    usual_digits,
    usual_separators,
)
from reorder_tf.text.rules import BETWEEN_SPACES, BINDER, Rewrites, Splitter, TextRules, rewriter
from reorder_tf.text.scripts import LETTER, UNSPACED, native_scripts
from reorder_tf.text.sentences import sentence_rewrites
from reorder_tf.text.spans import SPAN_MARK, native_scripts_in, span_pattern, syntax_pattern
from reorder_tf.text.units import unit_pattern

ZWNJ = "\u200c"
# Puts a word that holds spaces between the spaces of a listing.
AS_ONE_WORD: Rewrites = (("^ ", ""), (BINDER, ZWNJ), (r"[ \t\r\n]", "␣"))

# Apostrophes, Catalan's middle dot, and Hebrew's and Armenian's marks are letters inside a word.
_INNER = "['’‘`·‧״՚՛՜՞]"
_SPELLED = (
    rf"(?:[oOgG]‘|{LETTER})(?:[oOgG]‘|\p{{Hebrew}}\"\p{{Hebrew}}|{LETTER}"
    rf"|[\p{{M}}\p{{Nd}}׳{ZWNJ}{BINDER}" + "\u200d]" + rf"|{_INNER}{LETTER})*"
)
_LONE_SYNTAX, _OVERLONG = "[%{}<>$]", ".{64,}"

_SPACES: Rewrites = ((" {2,}", " "), ("^ | $", ""))
_INVISIBLE: Rewrites = (
    ("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]", ""),
    (r"[\p{Cc}\p{Zl}\p{Zp}]|[^\P{Zs} ]", " "),
)
_PERSIAN_LETTERS: Rewrites = (("[يى]", "ی"), ("ك", "ک"))
_PERSIAN_JOINS: Rewrites = (
    (f"{ZWNJ}{{2,}}", ZWNJ),
    # A ZWNJ means something only between a letter that joins and another letter.
    (rf"(^|[^\p{{L}}\p{{M}}]|[اآأإدذرزژوؤءة]\p{{M}}*){ZWNJ}", r"\1"),
    (rf"{ZWNJ}($|\P{{L}})", r"\1"),
)
# A verb prefix or plural suffix is one word with its stem, whether a space, a ZWNJ or nothing parts them.
_PERSIAN_AFFIXES: Rewrites = (
    (rf"(^|[^\p{{L}}\p{{M}}{ZWNJ}])(ن?می) ([آ-یپچژکگ])", rf"\1\2{BINDER}\3"),
    (rf"([آ-یپچژکگ]) (هایی|های|ها)($|[^\p{{L}}\p{{M}}{ZWNJ}])", rf"\1{BINDER}\2\3"),
)
_FOLD: Rewrites = (
    ("[ \\n\u2581\u200c\u200d\u0640\u064b-\u0652]", ""),
    ("[’‘ʻʼ`]", "'"),
    ("i\u0307", "i"),
    *_PERSIAN_LETTERS,
)
_DOTLESS_LANGUAGES = {"tr", "az", "crh", "gag"}


def rules_for(
    language: str = "", pretokenized: bool = False, sample: Sequence[str] = (), units: bool = True
) -> TextRules:
    """The rules for one side of a corpus. A `sample` of it tells its scripts, numbers and abbreviations.

    It also gives the `units` of a script without spaces. Without them, each character is a word.
    """
    without_spans = re2.compile(span_pattern(())).sub
    prose = [without_spans(" ", line) for line in sample]
    characters = Counter("".join(prose))
    letters = sum(count for character, count in characters.items() if character.isalpha())
    unspaced = sum(characters[letter] for letter in regex.findall(f"[{UNSPACED}]", "".join(characters)))
    dotless = base_code(language) in _DOTLESS_LANGUAGES or characters["ı"] > letters / 100
    digits = usual_digits(characters, language)
    decimal, group = usual_separators(prose, language, digits)
    return TextRules(
        protected=span_pattern(native_scripts(characters), pretokenized),
        syntax=syntax_pattern(pretokenized),
        cuts=sentence_rewrites(sample),
        clean=_cleaning(is_persian(language), pretokenized),
        word=BETWEEN_SPACES if pretokenized else _word(unit_pattern(prose) if units else ""),
        lower=(("I", "ı"),) if dotless else (),
        upper=(("i", "İ"),) if dotless else (),
        fold=(*_FOLD, *(() if dotless else (("ı", "i"),)), *to_ascii_digits()),
        copied=f"{NUMBER}|{_LONE_SYNTAX}|{_OVERLONG}",
        digits=digits,
        decimal=decimal,
        group=group,
        space=""
        if _closes_without_space(characters) and unspaced > letters / 2 and not pretokenized
        else " ",
    )


def with_todays_spans(rules: TextRules) -> TextRules:
    """The rules to translate by. A network reads any span as a placeholder, so it need not have seen it."""
    protected = span_pattern(native_scripts_in(rules.protected), rules.is_pretokenized)
    return rules.model_copy(update={"protected": protected})


def _closes_without_space(characters: Counter[str]) -> bool:
    """Chinese and Japanese do. Thai, which has no full stop, parts its sentences with a space."""
    return characters["。"] > 0


def _word(units: str) -> str:
    learnt = rf"(?:{units})\p{{M}}*|" if units else ""
    return rf"{SPAN_MARK}|{NUMBER}|{_SPELLED}|{learnt}[^ ]\p{{M}}*"


def _cleaning(persian: bool, pretokenized: bool) -> Rewrites:
    if pretokenized:
        return (("\r?\n", " "), *(_PERSIAN_LETTERS if persian else ()), *_SPACES)
    if not persian:
        return (*_INVISIBLE, *_SPACES, *BIND_NUMBERS)
    digits = zip(ARABIC_DIGITS, PERSIAN_DIGITS, strict=True)
    letters = (("ـ", ""), *_PERSIAN_LETTERS, *digits, *_PERSIAN_JOINS)
    return (*_INVISIBLE, *letters, *_SPACES, *_PERSIAN_AFFIXES, *BIND_NUMBERS)


@cache
def splitter_for(language: str = "", pretokenized: bool = False) -> Splitter:
    return Splitter(rules_for(language, pretokenized))


def tokenize(text: str, lang: str = "") -> list[str]:
    """The words of raw `text` in the language `lang`, as links and orders index them."""
    return [_as_one_word(word) for word in splitter_for(lang).words(text)]


_as_one_word = rewriter(AS_ONE_WORD)
