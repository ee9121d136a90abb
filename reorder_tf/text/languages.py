"""The table of text rules: general ones, and those for Persian."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import regex

from reorder_tf.text.rules import BINDER, Rewrites, Splitter, TextRules, bare

ZWNJ = "\u200c"
PLACEHOLDER = "\ufffc"  # Stands for a carried word in the model's input and output.
NUMBER = r"\p{Nd}+(?:[.,:/٫٬-]\p{Nd}+)*"

_PERSIAN_CODES = {"fa", "fas", "per", "pes", "prs"}
_ASCII_DIGITS, _ARABIC_DIGITS, _PERSIAN_DIGITS = "0123456789", "٠١٢٣٤٥٦٧٨٩", "۰۱۲۳۴۵۶۷۸۹"
_UNSPACED_SCRIPTS = ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar")
_SCRIPTS = (
    *_UNSPACED_SCRIPTS,
    *("Latin", "Arabic", "Cyrillic", "Greek", "Hebrew", "Armenian", "Georgian", "Hangul", "Ethiopic"),
    *("Devanagari", "Bengali", "Gurmukhi", "Gujarati", "Oriya", "Tamil", "Telugu", "Kannada", "Malayalam"),
    *("Sinhala", "Tibetan", "Thaana", "Syriac", "Mongolian", "Tifinagh", "Cherokee", "Canadian_Aboriginal"),
)
_USUAL_SCRIPTS = {
    "Arabic": {*_PERSIAN_CODES, "ar", "ur", "ps"},
    "Latin": {"en", "eng", "de", "fr", "es", "it", "pt", "nl", "hu", "tr", "pl", "vi"},
    "Cyrillic": {"ru", "uk", "bg", "tg"},
    "Han": {"zh"},
}
_NATIVE_SHARE = 0.05  # A script with fewer of a side's letters is foreign to it.


def _any_script(scripts: Iterable[str]) -> str:
    return "".join(rf"\p{{{script}}}" for script in scripts)


_UNSPACED = _any_script(_UNSPACED_SCRIPTS) + "ー"
_LETTER = rf"[^\P{{L}}{_UNSPACED}]"
_URL = r"(?:[Hh]ttps?://|HTTPS?://|[Ww]ww\.|WWW\.)[^ <>\"«»،。、]*[\p{L}\p{N}/=_#%~+-]"
_EMAIL = r"[A-Za-z0-9][A-Za-z0-9._%+-]{0,63}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"
_PICTURE = "\\p{So}[\\p{So}\\p{M}\\p{Sk}\u200d]*"
_SPELLED = rf"{_LETTER}(?:{_LETTER}|[\p{{M}}\p{{Nd}}{ZWNJ}{BINDER}" + "\u200d]" + rf"|['’]{_LETTER})*"
_WORD = rf"{_URL}|{_EMAIL}|{NUMBER}|{_SPELLED}|{_PICTURE}|[^ ]\p{{M}}*"

SPACED_ALPHANUMERIC = rf"(?:{_LETTER}|\p{{N}})"
_OVERLONG = ".{64,}"

_CLOSERS = "\"'”’»)\\]」』"
# Puts a line feed between sentences, then takes it back after initials, titles and the like.
_SENTENCES: Rewrites = (
    (rf"([.!?؟…।][{_CLOSERS}]*) |([。！？]+[{_CLOSERS}]*) ?", "\\1\\2\n"),
    (r"(^|[ .\n(])(\p{L}|Mrs?|Ms|Dr|Prof|St|Jr|Sr|No|vs)\.\n", r"\1\2. "),
    (rf"([^ ][.!?…{_CLOSERS}])\n(\p{{Ll}})", r"\1 \2"),
    (r"\n([.!?؟…,،)]|[\"'”’»](?: |$))", r" \1"),
)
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
    ("[ \u2581\u200c\u200d\u0640\u064b-\u0652]", ""),
    ("[’‘]", "'"),
    *_PERSIAN_LETTERS,
    *(
        (f"[{arabic}{persian}]", plain)
        for plain, arabic, persian in zip(_ASCII_DIGITS, _ARABIC_DIGITS, _PERSIAN_DIGITS, strict=True)
    ),
)


def rules_for(language: str = "", pretokenized: bool = False, sample: Sequence[str] = ()) -> TextRules:
    """The rules for one side of a corpus. A `sample` of it tells which scripts and digits are its own."""
    persian = _base_code(language) in _PERSIAN_CODES
    clean: Rewrites
    if pretokenized:
        clean = (("\n", " "), *(_PERSIAN_LETTERS if persian else ()), *_SPACES)
    elif persian:
        digits = zip(_ARABIC_DIGITS, _PERSIAN_DIGITS, strict=True)
        clean = (
            *_INVISIBLE,
            ("ـ", ""),
            *_PERSIAN_LETTERS,
            *digits,
            *_PERSIAN_JOINS,
            *_SPACES,
            *_PERSIAN_AFFIXES,
        )
    else:
        clean = (*_INVISIBLE, *_SPACES)
    characters = Counter("".join(sample))
    carried = [_URL, _EMAIL, NUMBER, _PICTURE, _OVERLONG]
    if native := _native_scripts(characters):
        foreign = rf"[^\P{{L}}{_any_script(['Common', *native])}]"
        carried.append(rf"\P{{L}}*{foreign}(?:{foreign}|\P{{L}})*")
    return TextRules(
        clean=clean,
        word="[^ ]+" if pretokenized else _WORD,
        fold=_FOLD,
        sentences=_SENTENCES,
        carried="|".join(carried),
        digits=_usual_digits(characters, _PERSIAN_DIGITS if persian else _ASCII_DIGITS),
    )


def is_written_in(language: str, sample: Sequence[str]) -> bool | None:
    """Whether `sample` is in the language's usual script, or None if we do not know that script."""
    code = _base_code(language)
    script = next((script for script, codes in _USUAL_SCRIPTS.items() if code in codes), None)
    return script in _native_scripts(Counter("".join(sample))) if script else None


def language_of_file(path: Path | None) -> str:
    """The code that a name such as train.fa, train.fa.txt or train.fa.gz ends with, or nothing."""
    named = regex.search(
        r"\.(?!txt|raw|tok|src|tgt|trg|ref|dev|out|gz)([a-z]{2,3})(\.txt)?(\.gz)?$", path.name if path else ""
    )
    return named[1] if named else ""


def bleu_tokenizer(language: str, pretokenized: bool) -> str:
    """The name of the sacreBLEU tokeniser that suits a target side."""
    unspaced = {"zh": "zh", **dict.fromkeys(("ja", "th", "lo", "km", "my"), "char")}
    return "none" if pretokenized else unspaced.get(_base_code(language), "13a")


def _base_code(language: str) -> str:
    return regex.split("[-_]", language.lower())[0]


def _native_scripts(characters: Counter[str]) -> list[str]:
    letters = {character: count for character, count in characters.items() if character.isalpha()}

    def letters_in(script: str) -> int:
        return sum(letters[letter] for letter in regex.findall(_any_script([script]), "".join(letters)))

    counts = {script: letters_in(script) for script in _SCRIPTS}
    total = sum(letters.values())
    if sum(counts.values()) < total / 2:
        return []  # Written in a script that we do not list: nothing can be called foreign.
    native = [script for script, count in counts.items() if count > _NATIVE_SHARE * total]
    # Japanese has three scripts, and one of them may be rare.
    return sorted({*native, "Han", "Katakana"}) if "Hiragana" in native else native


def _usual_digits(characters: Counter[str], default: str) -> str:
    zeros: Counter[int] = Counter()
    for character, count in characters.items():
        if character.isdecimal():
            zeros[ord(character) - unicodedata.decimal(character)] += count
    if not zeros:
        return default
    digits = "".join(chr(zeros.most_common(1)[0][0] + value) for value in range(10))
    return default if digits == _ARABIC_DIGITS and default == _PERSIAN_DIGITS else digits


@cache
def splitter_for(language: str = "", pretokenized: bool = False) -> Splitter:
    return Splitter(rules_for(language, pretokenized))


def tokenize(text: str, lang: str = "") -> list[str]:
    """The words of raw text, as links and orders index them."""
    return [bare(word).replace(BINDER, ZWNJ) for word in splitter_for(lang).words(text)]
