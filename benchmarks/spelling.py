"""How many spelling variants `reorder-tf corpus --spelling` finds, of those planted in a corpus's target."""

import argparse
import random
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import regex

from reorder_tf.formats.lines import read_lines
from reorder_tf.lexicon.variants import find_variants
from reorder_tf.lexicon.word_table import TARGET

# Ways in which orthographies differ. Each is applied wherever it fits in a word.
HABITS = [
    ("t(?![csk])", "tz"),
    ("k", "c"),
    ("k", "qu"),
    ("sh", "x"),
    ("j", "h"),
    ("w", "u"),
    ("r", "l"),
    ("o", "u"),
    ("e", "i"),
    (r"\pM", ""),
    ("(?<=\\w)'", ""),
    (r"^([^aeiou]*)([aeiou])", r"\1\2\2"),
]
_WORD = regex.compile(r"[\pL\pM]+(?:['-][\pL\pM]*)*")


def planted(
    lines: list[str], words: int, least: int, draw: random.Random
) -> tuple[list[str], dict[str, str]]:
    """The lines, with a third of the uses of some words spelt in a new way, and those new spellings."""
    uses = Counter(word for line in lines for word in _WORD.findall(line))
    eligible = sorted(
        word for word, count in uses.items() if count >= least and len(word) > 3 and word.islower()
    )
    variants: dict[str, str] = {}
    for word in draw.sample(eligible, len(eligible)):
        decomposed = unicodedata.normalize("NFD", word)
        forms = [unicodedata.normalize("NFC", regex.sub(*habit, decomposed)) for habit in HABITS]
        if len(variants) < words and (new := [form for form in forms if form not in uses]):
            variants[word] = draw.choice(new)
    changed = {word: set(draw.sample(range(uses[word]), uses[word] // 3)) for word in variants}
    seen: defaultdict[str, int] = defaultdict(lambda: -1)

    def respelt(found: regex.Match) -> str:
        seen[found[0]] += 1
        return variants[found[0]] if seen[found[0]] in changed.get(found[0], ()) else found[0]

    return [_WORD.sub(respelt, line) for line in lines], variants


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="sentences, one a line")
    parser.add_argument("target", type=Path, help="their translations, in which the variants are planted")
    parser.add_argument("--words", type=int, default=200, help="words that get a second spelling")
    parser.add_argument("--least", type=int, default=3, help="uses that such a word must have")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    targets = [unicodedata.normalize("NFC", line) for line in read_lines(given.target)]
    targets, variants = planted(targets, given.words, given.least, random.Random(given.seed))
    pairs = list(zip(read_lines(given.source), targets, strict=True))
    listed = [found for found in find_variants(pairs) if found.side == TARGET]
    known = {frozenset((found.word.lower(), found.variant.lower())) for found in listed}
    missed = [pair for pair in variants.items() if frozenset(pair) not in known]
    print("Missed:", ", ".join(map("/".join, missed)))
    print(f"Found {len(variants) - len(missed)} of {len(variants)}, in a list of {len(listed):,}.")


if __name__ == "__main__":
    main()
