"""The table of text rules: general ones, and those for particular languages."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import re2
import regex

from reorder_tf.text.languages import base_code, is_persian
from reorder_tf.text.letters import checked_letters, learn_letters
from reorder_tf.text.numbers import (
    ARABIC_DIGITS,
    BIND_NUMBERS,
    NUMBER,
    PERSIAN_DIGITS,
    to_ascii_digits,
    usual_digits,
    usual_separators,
)
from reorder_tf.text.rules import BETWEEN_SPACES, BINDER, Rewrites, Splitter, TextRules, any_of, rewriter
from reorder_tf.text.scripts import LETTER, UNSPACED, native_scripts
from reorder_tf.text.sentences import sentence_rewrites
from reorder_tf.text.spans import SPAN_MARK, native_scripts_in, span_pattern, syntax_pattern
from reorder_tf.text.units import unit_pattern

ZWNJ = "\u200c"
# Puts a word that holds spaces between the spaces of a listing.
AS_ONE_WORD: Rewrites = (("^ ", ""), (BINDER, ZWNJ), (r"[ \t\r\n]", "␣"))

# Apostrophes, Catalan's middle dot, and Hebrew's and Armenian's marks are letters inside a word.
_INNER = "['’‘`·‧״՚՛՜՞]"
_FIRST = f"(?:[oOgG]‘|{LETTER})"
_LATER = (
    rf"[oOgG]‘|\p{{Hebrew}}\"\p{{Hebrew}}|{LETTER}"
    rf"|[\p{{M}}\p{{Nd}}׳{ZWNJ}{BINDER}" + "\u200d]" + rf"|{_INNER}{LETTER}"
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
    language: str = "",
    pretokenized: bool = False,
    sample: Sequence[str] = (),
    learns_words: bool = True,
    letters: str | None = None,
) -> TextRules:
    """The rules for one side of a corpus. A `sample` of it tells its scripts, numbers and abbreviations.

    If it `learns_words`, it also tells the units of a script without spaces, which are otherwise its
    characters, and the signs that are `letters`, unless those are given.
    """
    without_spans = re2.compile(span_pattern(())).sub
    prose = [without_spans(" ", line) for line in sample]
    characters = Counter("".join(prose))
    if letters is None:
        letters = learn_letters(prose, language) if learns_words and not pretokenized else ""
    alphabetic = sum(count for character, count in characters.items() if character.isalpha())
    unspaced = sum(characters[letter] for letter in regex.findall(f"[{UNSPACED}]", "".join(characters)))
    dotless = base_code(language) in _DOTLESS_LANGUAGES or characters["ı"] > alphabetic / 100
    digits = usual_digits(characters, language)
    decimal, group = usual_separators(prose, language, digits)
    return TextRules(
        protected=span_pattern(native_scripts(characters), pretokenized, letters),
        syntax=syntax_pattern(pretokenized),
        cuts=sentence_rewrites(sample),
        clean=_cleaning(is_persian(language), pretokenized),
        word=BETWEEN_SPACES if pretokenized else _word(unit_pattern(prose) if learns_words else "", letters),
        letters=letters,
        lower=(("I", "ı"),) if dotless else (),
        upper=(("i", "İ"),) if dotless else (),
        fold=(*_FOLD, *(() if dotless else (("ı", "i"),)), *to_ascii_digits()),
        copied=f"{NUMBER}|{_LONE_SYNTAX}|{_OVERLONG}",
        digits=digits,
        decimal=decimal,
        group=group,
        space=""
        if _closes_without_space(characters) and unspaced > alphabetic / 2 and not pretokenized
        else " ",
    )


def with_todays_spans(rules: TextRules) -> TextRules:
    """The rules to translate by. A network reads any span as a placeholder, so it need not have seen it."""
    protected = span_pattern(native_scripts_in(rules.protected), rules.is_pretokenized, rules.letters)
    return rules.model_copy(update={"protected": protected})


def _closes_without_space(characters: Counter[str]) -> bool:
    """Chinese and Japanese do. Thai, which has no full stop, parts its sentences with a space."""
    return characters["。"] > 0


def _word(units: str, letters: str) -> str:
    learnt = rf"(?:{units})\p{{M}}*|" if units else ""
    if letters:  # A word may begin with a digit then, so it is tried before a number.
        sign = any_of(letters)
        spaced = rf"(?:{sign}\p{{M}}*){{0,3}}{_FIRST}(?:{_LATER}|{_INNER}?{sign})*|{NUMBER}"
    else:
        spaced = f"{NUMBER}|{_FIRST}(?:{_LATER})*"
    return rf"{SPAN_MARK}|{spaced}|{learnt}[^ ]\p{{M}}*"


def _cleaning(persian: bool, pretokenized: bool) -> Rewrites:
    if pretokenized:
        return (("\r?\n", " "), *(_PERSIAN_LETTERS if persian else ()), *_SPACES)
    if not persian:
        return (*_INVISIBLE, *_SPACES, *BIND_NUMBERS)
    digits = zip(ARABIC_DIGITS, PERSIAN_DIGITS, strict=True)
    letters = (("ـ", ""), *_PERSIAN_LETTERS, *digits, *_PERSIAN_JOINS)
    return (*_INVISIBLE, *letters, *_SPACES, *_PERSIAN_AFFIXES, *BIND_NUMBERS)


@cache
def splitter_for(language: str = "", pretokenized: bool = False, letters: str = "") -> Splitter:
    return Splitter(rules_for(language, pretokenized, letters=checked_letters(letters)))


def tokenize(text: str, lang: str = "", letters: str = "") -> list[str]:
    """The words of raw `text` in the language `lang`, as links and orders index them.

    `letters` are signs that the language writes as letters, such as `+` or `'`.
    """
    return [_as_one_word(word) for word in splitter_for(lang, letters=letters).words(text)]


_as_one_word = rewriter(AS_ONE_WORD)
