"""The scripts that a text is written in."""

from collections import Counter
from collections.abc import Iterable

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
    return "".join(rf"\p{{{script}}}" for script in scripts)


UNSPACED = any_script(UNSPACED_SCRIPTS) + "ー"  # The inside of a character class.
LETTER = rf"[^\P{{L}}{UNSPACED}]"  # Of a script with spaces.
SPACED_ALPHANUMERIC = rf"(?:{LETTER}|\p{{N}})"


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
