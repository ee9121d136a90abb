"""Searches for the sentences of a message, and answers for the whole."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from reorder_tf.formats.messages.accelerators import is_clearly_label, translate_label, uses_underscores
from reorder_tf.formats.messages.conventions import (
    has_branches,
    translate_pipes,
    translate_quoted,
    translate_tagged,
    unwrapped,
)
from reorder_tf.formats.messages.icu import Translate, is_icu, translate_icu
from reorder_tf.formats.placeholders import same_placeholders
from reorder_tf.limits import DRAFT_CONFIDENCE, MAX_BYTES, OK

Answer = Mapping[str, Any]
Search = Callable[..., Iterable[Answer]]  # Answers as `Translator.search` does.
Key = tuple[str, str]  # A text and its context.

MAX_BRANCHES = 1_000
_OF_ONE_SENTENCE = ("words", "order", "links")
_UNREAD = "not a valid ICU message, so its branches are left as they are"


def search_messages(
    search: Search,
    texts: Sequence[str],
    language: str,
    *,
    contexts: Sequence[str] | None = None,
    in_catalogue: bool = False,
    **options: Any,
) -> list[Answer]:
    """As `search`, but the branches of ICU messages and of Symfony's choices are translated.

    `language` is the target, whose plural forms they get. With `in_catalogue`, the texts are all of one
    program's, so any accelerator and a template's line breaks are heeded. An approved whole wins,
    and so does one with empty `parts`. Any other answer that was put together lists in `parts` the
    sentences that were translated for it.
    """
    keys = list(zip(texts, contexts or [""] * len(texts), strict=True))
    rewrite = partial(_as_line, language=language)
    if in_catalogue:
        rewrite = partial(_as_entry, language=language, underscores=uses_underscores(texts))
    sentences = {text: _sentences(text, rewrite) for text in texts}
    asked = ((one, context) for text, context in keys for one in (text, *sentences[text]))
    answers = search_all(search, asked, **options)
    return [_answer(key, sentences[key[0]], rewrite, answers) for key in keys]


def is_message(text: str) -> bool:
    """Whether it may have branches, or has an accelerator."""
    return is_icu(text) or "|" in text or is_clearly_label(text)


def search_all(search: Search, keys: Iterable[Key], **options: Any) -> dict[Key, Answer]:
    """Asks once for each."""
    keys = list(dict.fromkeys(keys))
    if any(context for _, context in keys):
        options["contexts"] = [context for _, context in keys]
    return dict(zip(keys, search([text for text, _ in keys], **options), strict=True)) if keys else {}


def _as_line(text: str, translate: Translate, language: str) -> str:
    def sentence(words: str) -> str:
        return translate_label(words, translate, False) if is_clearly_label(words) else translate(words)

    return _as_message(text, sentence, language, must_count=True)


def _as_message(text: str, translate: Translate, language: str, must_count: bool) -> str:
    if is_icu(text):
        return translate_icu(text, translate, language) or translate(text)
    return translate_pipes(text, translate, language, must_count) or translate(text)


def _as_entry(text: str, translate: Translate, language: str, underscores: bool) -> str:
    def sentence(words: str) -> str:
        return translate_tagged(words, lambda plain: translate_label(plain, translate, underscores))

    whole = partial(_as_message, translate=sentence, language=language, must_count=False)
    return whole(unwrapped(text)) if is_icu(text) else translate_quoted(unwrapped(text), whole)


def _sentences(text: str, rewrite: Callable[[str, Translate], str]) -> list[str]:
    """Those that `rewrite` asks for. None where it would ask for too many."""
    asked: list[str] = []

    def note(sentence: str) -> str:
        asked.append(sentence)
        if len(asked) > MAX_BRANCHES:
            raise OverflowError
        return sentence

    if len(text) > MAX_BYTES:
        return [text]
    with suppress(OverflowError):
        rewrite(text, note)
        return asked
    return []


def _answer(
    key: Key, sentences: list[str], rewrite: Callable[[str, Translate], str], answers: Mapping[Key, Answer]
) -> Answer:
    (text, context), whole = key, answers[key]
    if whole["status"] != OK or whole.get("origin") == "memory" or whole.get("parts") == []:
        return whole
    if sentences == [text]:
        return {**whole, "warnings": _UNREAD} if has_branches(text) else whole
    parts = {sentence: answers[sentence, context] for sentence in sentences}
    faults = [_fault(*part) for part in parts.items()] or [f"more than {MAX_BRANCHES:,} branches"]
    status = next(filter(None, faults), OK)
    translation = (
        rewrite(text, lambda one: with_edges_of(one, parts[one]["translation"])) if status == OK else ""
    )
    is_unchanged = all(part["translation"].strip() == one.strip() for one, part in parts.items())
    if status == OK and is_unchanged and translation.count("|") == text.count("|"):
        translation = text  # Then its layout need not change either.
    origins = {part.get("origin", "network") for part in parts.values()}
    doubts = dict.fromkeys(filter(None, (part.get("warnings") for part in parts.values())))
    score = min((part.get("score", 0.0) for part in parts.values()), default=0.0)
    confidence = min([DRAFT_CONFIDENCE, *(part.get("confidence", 0.0) for part in parts.values())])
    blanks = len(whole.get("translations", [translation])) - 1
    return {
        **whole,
        **{name: "" for name in _OF_ONE_SENTENCE if name in whole},
        "parts": list(parts),
        "status": status,
        "translation": translation,
        "translations": [translation, *[""] * blanks],
        "score": score,
        "scores": [score, *[0.0] * blanks],
        "origin": "network" if origins <= {"network"} else "mixed" if "network" in origins else "draft",
        "confidence": confidence if status == OK else 0.0,
        "warnings": "; ".join(doubts),
    }


def _fault(sentence: str, answer: Answer) -> str:
    if answer["status"] != OK:
        return answer["status"]
    translation = answer["translation"]
    if sentence.strip() and not translation.strip():
        return "a part of it came back blank"
    signs = [sorted(re.findall(r"\{\w+\}|[{}|#]", text)) for text in (sentence, translation)]
    is_sound = signs[0] == signs[1] and same_placeholders(sentence, translation)
    return "" if is_sound else f"its placeholders or tags are not those of {translation!r}"


def with_edges_of(source: str, translation: str) -> str:
    """Programs count on the white space at a text's two ends."""
    if not source.strip():
        return source
    return source[: len(source) - len(source.lstrip())] + translation.strip() + source[len(source.rstrip()) :]
