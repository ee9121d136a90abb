"""One notion of a language: codes and names become BCP 47 tags, by the data of langcodes and CLDR."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import regex
from langcodes import Language, LanguageTagError, standardize_tag
from langcodes.data_dicts import LIKELY_SUBTAGS

AUTO = "auto"  # The tokeniser that suits the references; see evaluation/scores.py.
# How well a label fits the language that was asked for.
EXACT, IMPLIED, NEAR, OTHER_REGION = range(4)

# Most of these are also ISO 639-3 codes, but nobody means them so.
_NOT_LANGUAGES = {"src", "tgt", "trg", "txt", "raw", "tok", "ref", "hyp", "dev", "out", "tsv", "csv", "bpe"}
# `in` was Indonesian's code until 1989. Tags may still use it, but a file or folder of that name holds input.
NOT_IN_PATHS = {*_NOT_LANGUAGES, "in"}
_LONGEST_NAME = 60
_UNICODE_SCRIPTS = {"Hans": ["Han"], "Hant": ["Han"], "Jpan": ["Han", "Hira", "Kana"], "Kore": ["Hang"]}
_NATIVE_SHARE = 0.05


@lru_cache(4096)
def known_tag(name: str) -> str | None:
    """The canonical tag for a code or for a language's name in any language, or None if it is neither."""
    name = name.strip()
    if len(name) > _LONGEST_NAME or name.lower() in _NOT_LANGUAGES:
        return None
    tag = _from_code(name) or _from_name(name) or _from_qualified(name)
    # Twice: a script may turn out redundant only once `pes` has become `fa`.
    return standardize_tag(standardize_tag(tag, macro=True)) if tag else None


def tag_of(name: str) -> str:
    """`jpn_Jpan` and `Japanese` give `ja`, and `pt_br` gives `pt-BR`. A private code stays as it is."""
    return known_tag(name) or name


def base_code(language: str) -> str:
    """The language without its script or region. A private code stays as it is."""
    tag = known_tag(language) or known_tag(regex.split("[-_]", language)[0])
    return tag.partition("-")[0] if tag else language


def is_persian(language: str) -> bool:
    """Dari counts too."""
    return base_code(language) == "fa"


def is_widely_known(tag: str) -> bool:
    """Whether CLDR has a locale for it. Most short words are the code or name of some rarer language."""
    from babel.localedata import exists

    return exists(base_code(tag))


def fit(wanted: str, label: str) -> int | None:
    """From EXACT to OTHER_REGION, or None for another language or script."""
    if not (wanted and label.strip()):
        return None
    tags = known_tag(wanted), known_tag(label)
    spelt = [name.strip().casefold().replace("_", "-") for name in (wanted, label)]
    if spelt[0] == spelt[1] or (tags[0] and tags[0] == tags[1]):
        return EXACT
    if not (tags[0] and tags[1]):
        return NEAR if spelt[1].startswith(f"{spelt[0]}-") else None
    asked, found = Language.get(tags[0]), Language.get(tags[1])
    if asked.language != found.language:
        return NEAR if {asked.language, found.language} == {"no", "nb"} else None
    if asked.maximize() == found.maximize():
        return IMPLIED
    if (asked.script or asked.territory) and asked.maximize().script != found.maximize().script:
        return None
    return OTHER_REGION if asked.territory and found.territory not in (None, asked.territory) else NEAR


def differ(one: str, other: str) -> bool:
    """Whether both are named, and are not one language in one script."""
    return bool(one and other) and fit(one, other) is None


def choose(
    wanted: Sequence[str], labels: Sequence[str], worst: Sequence[int] = (OTHER_REGION, OTHER_REGION)
) -> list[int | None]:
    """For each wanted language, the place of its label. Better fits choose first, and none is taken twice."""
    fits = sorted(
        (quality, language.casefold() != label.strip().casefold(), side, place)
        for side, language in enumerate(wanted)
        for place, label in enumerate(labels)
        if (quality := fit(language, label)) is not None and quality <= worst[side]
    )
    chosen: list[int | None] = [None] * len(wanted)
    for *_, side, place in fits:
        if chosen[side] is None and place not in chosen:
            chosen[side] = place
    return chosen


def language_of_file(path: Path | None) -> str:
    """The language that a name such as train.fa, train.pt-BR.txt or deu_Latn.dev gives, or nothing."""
    name = regex.sub(r"(?i)(\.txt)?(\.gz)?$", "", path.name if path else "")
    _, dot, ending = name.rpartition(".")
    if flores := regex.fullmatch(r"([a-z]{3}_[A-Z][a-z]{3})(\.dev|\.devtest)?", name):
        return tag_of(flores[1])
    if not dot or ending.lower() in NOT_IN_PATHS:
        return ""
    if regex.fullmatch("[a-z]{2,3}", ending) or _from_code(ending):
        return tag_of(ending)
    return tag if (tag := known_tag(ending)) and is_widely_known(tag) else ""


def is_written_in(language: str, sample: Sequence[str]) -> bool | None:
    """Whether `sample` is in the language's usual script, or None if we do not know that script."""
    tag = Language.get(known_tag(language) or "und")
    if not (tag.script or tag.language in LIKELY_SUBTAGS):
        return None
    script, text = tag.maximize().script or "", "".join(sample)
    scripts = "".join(rf"\p{{Script={name}}}" for name in _UNICODE_SCRIPTS.get(script, [script]))
    try:
        return len(regex.findall(f"[{scripts}]", text)) > _NATIVE_SHARE * sum(map(str.isalpha, text))
    except regex.error:  # ISO 15924 has codes that Unicode does not.
        return None


def _from_code(code: str) -> str | None:
    try:
        language = Language.get(code)
        return language.to_tag() if language.language and language.is_valid() else None
    except (LanguageTagError, ValueError):
        return None


def _from_name(name: str, kind: str = "language") -> str | None:
    # langcodes.find would take any text that begins with a name, such as "English is fun".
    from language_data.names import normalize_name

    key = normalize_name(name.replace("_", " "))
    found = key.isprintable() and (_names("en", kind).get(key) or _names("und", kind).get(key))
    return found[0].decode() if found else None


def _from_qualified(name: str) -> str | None:
    """As in `Portuguese (Brazil)`, `Chinese, Simplified`, `German (de-AT)` and POSIX's `sr_RS@latin`."""
    first, *qualifiers = (part.strip() for part in regex.split(r"[(),@]|(?i:\.utf-?8)", name))
    if not qualifiers or not (tag := _from_code(first) or _from_name(first)):
        return None
    language = Language.get(tag)
    for qualifier in filter(None, qualifiers):
        code = _from_code(qualifier)
        if code and base_code(code) == base_code(tag):
            language = language.update(Language.get(code))
        elif script := _from_name(qualifier, "script"):
            language = language.update_dict({"script": script})
        elif region := _from_name(qualifier, "territory") or regex.fullmatch("[A-Z]{2}", qualifier):
            language = language.update_dict({"territory": region if isinstance(region, str) else qualifier})
        else:
            return None
    return language.to_tag()


@cache
def _names(written_in: str, kind: str) -> Any:
    from language_data.names import load_trie
    from language_data.util import data_filename

    return load_trie(data_filename(f"trie/{written_in}/name_to_{kind}.marisa"))
