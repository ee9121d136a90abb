"""Cuts a row into sentences and the gaps between them, and a long sentence into chunks."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
import regex

from reorder_tf.limits import MAX_SENTENCE_WORDS
from reorder_tf.text.spans import BLOCK, CLOSE, CUT, JOIN, MAYBE_CUT, OPEN

WHITE = r"\p{Z}\t\n\v\f\r\x85"
GAP = f"[{WHITE}{BLOCK}{OPEN}{CLOSE}{JOIN}]*"  # A segment like this is no sentence.
_BREAKS = r"\t\n\v\f\r\x85" + "\u2028\u2029"
_CLOSERS = f"[\"'”’“‘»«›‹)\\]」』）{CLOSE}]*"
_WRAPPED_LINE = 30  # A shorter line was not broken for lack of room.
_ABBREVIATIONS = (
    *("Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Jr", "Sr", "vs", "cf", "incl", "approx", "Fig"),
    *("bzw", "bzgl", "evtl", "ggf", "inkl", "vgl", "zzgl"),
    *("Sra", "Srta", "Dra", "Mme", "Mlle", "bijv", "напр"),
)
_LONGEST_ABBREVIATION, _MOST_WORDS = 6, 300
_DOTTED = regex.compile(r"([\p{L}\p{M}]+)(\. *$|\. |)")
# Finds the lists of words in the patterns of `sentence_rewrites`, as every release has written them.
_WORD_LIST = regex.compile(r"(?<=\\p\{Zs\}\(\?:|\(\?i:)[\p{L}\p{M}|]+(?=\))")

# A network drops much of a sentence that is longer than those it has learnt from.
# These are percentiles of their lengths, and the lowest limit at each.
_LIMITS = {99.9: 24, 99: 18, 95: 14, 90: 11, 80: 9}
PAUSE = r"[,;:.!?،؛؟、。，；：！？…—]+"
WORD = r"[\pL\pN].*"
_pause, _word = regex.compile(PAUSE), regex.compile(WORD)


@cache
def _terminals() -> tuple[str, str]:
    """Those that end a sentence only before a space, and those that always do."""
    every = regex.findall(r"\p{Sentence_Terminal}", "".join(map(chr, range(0x80, 0xD800)))) + list("！？｡។៕།")
    wary = ".!?…؟‼‽⁇⁈⁉․"
    return wary, "".join(sorted(set(every) - set(wary)))


def sentence_rewrites(sample: Sequence[str] = ()) -> tuple[tuple[str, str], ...]:
    """They put CUT around each segment, and JOIN where one space or none parts two sentences.

    Spans must be masked first.
    A `sample` of the language teaches its abbreviations, and the words that its sentences begin and end with.
    """
    wary, sure = _terminals()
    abbreviations, starters, enders = map(_either, _words_at_stops(sample))
    maybe, word_start, space = MAYBE_CUT, r"[^\p{L}\p{M}\p{N}'’]", r"\p{Zs}"
    tag_free = f"[^{OPEN}{CLOSE}{CUT}]+"
    return (
        ("(?s).+", rf"{CUT}\g<0>{CUT}"),
        (f"[{_BREAKS}{BLOCK}][{WHITE}{BLOCK}]*", rf"{CUT}\g<0>{CUT}"),
        (
            rf"([^{CUT}]{{{_WRAPPED_LINE}}}[^{wary}{sure}:{CUT} ] ?)"
            rf"{CUT}(\r?\n[ \t]*){CUT}([\p{{Ll}}\p{{Lo}}])",
            r"\1\2\3",
        ),
        (rf"([{wary}]{_CLOSERS}(?:{space}[»›])?)({space})", rf"\1{maybe}\2"),
        (rf"({word_start}(?:\p{{L}}|(?i:{abbreviations}))\.|\P{{Nd}}\p{{Nd}}{{1,2}}\.){maybe}", r"\1"),
        (rf"({word_start}[\p{{L}}\p{{M}}]{{2,{_LONGEST_ABBREVIATION}}}\.){maybe}({space}\p{{Nd}})", r"\1\2"),
        (rf"([^ ][{wary}]{_CLOSERS}){maybe}({space}+[^\P{{Ll}}\p{{Georgian}}])", r"\1\2"),
        (rf"([^{CUT}]\p{{Nd}}\.|{space}\p{{L}}\.)({space}(?:{starters})[ ,'’])", rf"\1{maybe}\2"),
        (rf"({space}(?:{enders})\.)({space}\p{{Nd}})", rf"\1{maybe}\2"),
        (rf"[{sure}][{sure}{wary}]*[”’»)\]」』）{CLOSE}]*", rf"\g<0>{maybe}"),
        (rf"{maybe}+({space}*(?:[{wary}{sure},،)]|{CUT})|{space}[\"'”’»](?:{space}|{CUT}))", r"\1"),
        (rf"{maybe}+ ?([^{WHITE}{maybe}])", rf"{CUT}{JOIN}{CUT}\1"),
        (f"{maybe}+", CUT),
        # Tags around a whole sentence, and white space at its edges, need no network to place them.
        (f"{CUT}({space}*{OPEN}+)({tag_free})({CLOSE}*{space}*){CUT}", rf"{CUT}\1{CUT}\2{CUT}\3{CUT}"),
        (f"{CUT}({tag_free})({CLOSE}+{space}*){CUT}", rf"{CUT}\1{CUT}\2{CUT}"),
        (f"{CUT}{space}+", rf"\g<0>{CUT}"),
        (f"{space}+{CUT}", rf"{CUT}\g<0>"),
    )


def with_only_words(
    rewrites: Sequence[tuple[str, str]], keeps: Callable[[str], bool]
) -> tuple[tuple[str, str], ...]:
    """The `sentence_rewrites` without those words of their sample that `keeps` refuses."""

    def kept(words: regex.Match[str]) -> str:
        return _either(word for word in words[0].split("|") if word in _ABBREVIATIONS or keeps(word))

    return tuple((_WORD_LIST.sub(kept, pattern), replacement) for pattern, replacement in rewrites)


def _words_at_stops(sample: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """Abbreviations, and words that begin and end sentences."""
    bare: Counter[str] = Counter()
    inner: Counter[str] = Counter()
    final: Counter[str] = Counter()
    first: Counter[str] = Counter()
    for line in dict.fromkeys(sample):
        words = _DOTTED.findall(line)
        first.update(word for word, _ in words[:1])
        for word, dot in words:
            (bare if not dot else inner if dot == ". " else final)[word] += 1
    abbreviations = [
        word
        for word, count in inner.most_common(_MOST_WORDS)
        if 1 < len(word) <= _LONGEST_ABBREVIATION and count > max(1, 4 * bare[word], 4 * final[word])
    ]
    starters = [
        word
        for word, count in first.most_common(_MOST_WORDS)
        if word.istitle() and count > max(1, bare[word] / 2)
    ]
    enders = [word for word, count in final.most_common(_MOST_WORDS) if count > max(1, inner[word])]
    return [*_ABBREVIATIONS, *abbreviations], starters, enders


def _either(words: Iterable[str]) -> str:
    return "|".join(sorted(words)) or JOIN  # Which the text does not hold yet, so that nothing matches.


def chunk_limits(lengths: Sequence[int]) -> list[int]:
    """The limits to try for a network that learnt from sources of these `lengths`, the highest first."""
    if not lengths:
        return [MAX_SENTENCE_WORDS]
    limits = np.clip(np.percentile(lengths, list(_LIMITS)), list(_LIMITS.values()), MAX_SENTENCE_WORDS)
    return list(dict.fromkeys(limits.astype(int).tolist()))


def stride_and_reach(limit: Any) -> tuple[Any, Any]:
    """Cuts are due at most `stride` words apart, and may come up to `reach` words early."""
    return limit - limit // 3, limit // 3


def chunks(tokens: Sequence[str], limit: int) -> list[range]:
    """Cuts a long sentence into even chunks of up to `limit` tokens: after a pause, or else between words.

    No cut depends on another, so that the graph can make all of them at once.
    """
    if len(tokens) <= limit:
        return [range(len(tokens))]

    def fitness(cut: int) -> int:
        before, after = tokens[cut - 1 : cut + 1]
        is_pause = bool(_pause.fullmatch(before)) and not _pause.fullmatch(after)
        return 2 * is_pause + bool(_word.fullmatch(before) and _word.fullmatch(after))

    stride, reach = stride_and_reach(limit)
    count = -(-len(tokens) // stride)
    dues = (number * len(tokens) // count for number in range(1, count))
    cuts = [max(range(due, due - reach, -1), key=fitness) for due in dues]
    return [range(start, stop) for start, stop in zip([0, *cuts], [*cuts, len(tokens)], strict=True)]
