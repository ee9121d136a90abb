"""Languages, and what follows from their names."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import regex

from reorder_tf.text.scripts import native_scripts

PERSIAN_CODES = {"fa", "fas", "per", "pes", "prs"}
_USUAL_SCRIPTS = {
    "Arabic": {*PERSIAN_CODES, "ar", "ur", "ps"},
    "Latin": {"en", "eng", "de", "fr", "es", "it", "pt", "nl", "hu", "tr", "pl", "vi"},
    "Cyrillic": {"ru", "uk", "bg", "tg"},
    "Han": {"zh"},
}


def is_written_in(language: str, sample: Sequence[str]) -> bool | None:
    """Whether `sample` is in the language's usual script, or None if we do not know that script."""
    code = base_code(language)
    script = next((script for script, codes in _USUAL_SCRIPTS.items() if code in codes), None)
    return script in native_scripts(Counter("".join(sample))) if script else None


def language_of_file(path: Path | None) -> str:
    """The code that a name such as train.fa, train.fa.txt or train.fa.gz ends with, or nothing."""
    named = regex.search(
        r"\.(?!txt|raw|tok|src|tgt|trg|ref|dev|out|gz)([a-z]{2,3})(\.txt)?(\.gz)?$", path.name if path else ""
    )
    return named[1] if named else ""


def bleu_tokenizer(language: str, pretokenized: bool) -> str:
    """The name of the sacreBLEU tokeniser that suits a target side."""
    unspaced = {"zh": "zh", **dict.fromkeys(("ja", "th", "lo", "km", "my"), "char")}
    return "none" if pretokenized else unspaced.get(base_code(language), "13a")


def base_code(language: str) -> str:
    return regex.split("[-_]", language.lower())[0]


def is_persian(language: str) -> bool:
    return base_code(language) in PERSIAN_CODES
