"""How long a text is, in scripts with and without spaces between words."""

from collections.abc import Iterable, Sequence

import regex

from reorder_tf.text.scripts import UNSPACED_SCRIPTS, any_script

# Tibetan and the rest part syllables or phrases at most, so their spaces do not count words either.
UNSPACED = any_script([*UNSPACED_SCRIPTS, "Tibetan", "Yi", "Tai_Tham", "Javanese", "Balinese"]) + "ー"

_UNSPACED = regex.compile(f"[{UNSPACED}]")
_HAN, _KANA = regex.compile(r"\p{Han}"), regex.compile(r"[\p{Hiragana}\p{Katakana}ー]")
_SPACED_WORD = regex.compile(rf"[^\P{{L}}{UNSPACED}]+")
# Roughly, the code points that make a word.
_PER_HAN_WORD, _PER_KANA_WORD, _PER_OTHER_WORD = 1.5, 2.5, 4.5
_KANA_SHARE = 0.05


def length_in_words(words: Sequence[str]) -> float:
    """Unspaced text counts by its characters, however it was cut into `words`."""
    text = "".join(words)
    if text.isascii() or not (unspaced := len(_UNSPACED.findall(text))):
        return len(words)
    han, kana = len(_HAN.findall(text)), len(_KANA.findall(text))
    estimate = han / _PER_HAN_WORD + kana / _PER_KANA_WORD + (unspaced - han - kana) / _PER_OTHER_WORD
    return max(estimate + sum(not _UNSPACED.search(word) for word in words), text.count(" "))


def is_unspaced(lines: Iterable[str]) -> bool:
    """Whether most of the text is in scripts without spaces."""
    text = "\n".join(lines)
    return len(_UNSPACED.findall(text)) > len(_SPACED_WORD.findall(text))


def is_chinese(lines: Iterable[str]) -> bool:
    """Whether unspaced text is in Han characters, with next to no kana."""
    text = "\n".join(lines)
    han = len(_HAN.findall(text))
    return 2 * han > len(_UNSPACED.findall(text)) and len(_KANA.findall(text)) < _KANA_SHARE * han
