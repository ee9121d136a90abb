"""The scripts that a text is written in, and its length in words, whether or not spaces part them."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

UNSPACED_SCRIPTS = ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar")
_SCRIPTS = (
    *UNSPACED_SCRIPTS,
    *("Latin", "Arabic", "Cyrillic", "Greek", "Hebrew", "Armenian", "Georgian", "Hangul", "Ethiopic"),
    *("Devanagari", "Bengali", "Gurmukhi", "Gujarati", "Oriya", "Tamil", "Telugu", "Kannada", "Malayalam"),
    *("Sinhala", "Tibetan", "Thaana", "Syriac", "Mongolian", "Tifinagh", "Cherokee", "Canadian_Aboriginal"),
)
_NATIVE_SHARE = 0.05  # A script with fewer of a side's letters is foreign to it.


def any_script(scripts: Iterable[str]) -> str:
    """The inside of a character class."""
    return "".join(rf"\p{{{script}}}" for script in scripts)


UNSPACED = any_script(UNSPACED_SCRIPTS) + "ー"
LETTER = rf"[^\P{{L}}{UNSPACED}]"  # Of a script with spaces.
SPACED_ALPHANUMERIC = rf"(?:{LETTER}|\p{{N}})"
# Tibetan and the rest part syllables or phrases at most, so their spaces do not count words either.
WITHOUT_WORD_SPACES = (
    any_script([*UNSPACED_SCRIPTS, "Tibetan", "Yi", "Tai_Tham", "Javanese", "Balinese"]) + "ー"
)

_UNSPACED = regex.compile(f"[{WITHOUT_WORD_SPACES}]")
_HAN, _KANA = regex.compile(r"\p{Han}"), regex.compile(r"[\p{Hiragana}\p{Katakana}ー]")
_SPACED_WORD = regex.compile(rf"[^\P{{L}}{WITHOUT_WORD_SPACES}]+")
# Roughly, the code points that make a word.
_PER_HAN_WORD, _PER_KANA_WORD, _PER_OTHER_WORD = 1.5, 2.5, 4.5
_KANA_SHARE = 0.05


def native_scripts(characters: Counter[str]) -> list[str]:
    letters = {character: count for character, count in characters.items() if character.isalpha()}

    def letters_in(script: str) -> int:
        return sum(letters[letter] for letter in regex.findall(any_script([script]), "".join(letters)))

    counts = {script: letters_in(script) for script in _SCRIPTS}
    total = sum(letters.values())
    if sum(counts.values()) < total / 2:
        return []  # Written in a script that we do not list: nothing can be called foreign.
    native = [script for script, count in counts.items() if count > _NATIVE_SHARE * total]
    # Japanese has three scripts, and one of them may be rare.
    return sorted({*native, "Han", "Katakana"}) if "Hiragana" in native else native


def is_unspaced(text: str) -> bool:
    return regex.fullmatch(f"[{UNSPACED}]+", text) is not None


def length_in_words(words: Sequence[str]) -> float:
    """Unspaced text counts by its characters, however it was cut into `words`."""
    text = "".join(words)
    if text.isascii() or not (unspaced := len(_UNSPACED.findall(text))):
        return len(words)
    han, kana = len(_HAN.findall(text)), len(_KANA.findall(text))
    estimate = han / _PER_HAN_WORD + kana / _PER_KANA_WORD + (unspaced - han - kana) / _PER_OTHER_WORD
    return max(estimate + sum(not _UNSPACED.search(word) for word in words), text.count(" "))


def is_mostly_unspaced(lines: Iterable[str]) -> bool:
    """Whether most of the text is in scripts without spaces."""
    text = "\n".join(lines)
    return len(_UNSPACED.findall(text)) > len(_SPACED_WORD.findall(text))


def is_chinese(lines: Iterable[str]) -> bool:
    """Whether unspaced text is in Han characters, with next to no kana."""
    text = "\n".join(lines)
    han = len(_HAN.findall(text))
    return 2 * han > len(_UNSPACED.findall(text)) and len(_KANA.findall(text)) < _KANA_SHARE * han
