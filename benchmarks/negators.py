"""The negators that a run would take for each corpus, in both directions.

With --hide, a language of the table is also learnt as if the table lacked it, and judged by the table.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reorder_tf.formats.lines import read_lines
from reorder_tf.lexicon.negators import Negators, Tokens, find_negators, negation_sample
from reorder_tf.text.languages import language_of_file
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="the two sides of each corpus, such as a.en a.de")
    parser.add_argument("--hide", action="store_true")
    given = parser.parse_args()
    for files in zip(given.files[::2], given.files[1::2], strict=True):
        print(files[0].parent)
        languages = list(map(language_of_file, files))
        sides = negation_sample(list(zip(*map(words_of, files), strict=True)))
        negators = find_negators(sides, languages)
        is_symmetric = find_negators(sides[::-1], languages[::-1]) == negators[::-1]
        print(f"  the opposite direction takes {'the same' if is_symmetric else 'OTHERS'}")
        for side, other in (0, 1), (1, 0):
            negated = negated_in(sides[side], negators[side])
            answered = np.array([negators[other].find(tokens).total > 0 for tokens in sides[other]])
            share = (negated & answered).sum() / max(negated.sum(), 1)
            print(
                f"  {languages[side]}, {shown(negators[side])}: {negated.sum()} negated, {share:.0%} in both"
            )
            if given.hide and negators[side].origin == negators[other].origin == "table":
                learnt = find_negators(sides, [name * (n == other) for n, name in enumerate(languages)])[side]
                found = negated_in(sides[side], learnt)
                precision, recall = ((found & negated).sum() / max(n.sum(), 1) for n in (found, negated))
                print(f"    {shown(learnt)}: precision {precision:.0%}, recall {recall:.0%}")


def words_of(file: Path) -> list[list[str]]:
    lines = list(read_lines(file))
    return list(map(Splitter(rules_for(language_of_file(file), sample=lines[:5000])).words, lines))


def negated_in(sentences: Sequence[Tokens], negators: Negators) -> np.ndarray:
    return np.array(list(map(negators.negates, sentences)))


def shown(negators: Negators) -> str:
    return " ".join([negators.origin, *(negators.entries if negators.origin == "learnt" else ())])


if __name__ == "__main__":
    main()
