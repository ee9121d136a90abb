"""The table of text rules: general ones, and those for Persian."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

from reorder_tf.text.languages import is_persian
from reorder_tf.text.rules import BINDER, Rewrites, Splitter, TextRules, bare
from reorder_tf.text.scripts import UNSPACED_SCRIPTS, any_script, native_scripts

ZWNJ = "\u200c"
PLACEHOLDER = "\ufffc"  # Stands for a carried word in the model's input and output.
NUMBER = r"\p{Nd}+(?:[.,:/٫٬-]\p{Nd}+)*"

_ASCII_DIGITS, _ARABIC_DIGITS, _PERSIAN_DIGITS = "0123456789", "٠١٢٣٤٥٦٧٨٩", "۰۱۲۳۴۵۶۷۸۹"
_UNSPACED = any_script(UNSPACED_SCRIPTS) + "ー"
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
    persian = is_persian(language)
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
    if native := native_scripts(characters):
        foreign = rf"[^\P{{L}}{any_script(['Common', *native])}]"
        carried.append(rf"\P{{L}}*{foreign}(?:{foreign}|\P{{L}})*")
    return TextRules(
        clean=clean,
        word="[^ ]+" if pretokenized else _WORD,
        fold=_FOLD,
        sentences=_SENTENCES,
        carried="|".join(carried),
        digits=_usual_digits(characters, _PERSIAN_DIGITS if persian else _ASCII_DIGITS),
    )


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
