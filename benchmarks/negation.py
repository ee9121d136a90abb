"""Whether an export keeps the negation of plain sentences, and whether it warns where it does not.

The files of benchmarks/negated are model-written. NEGATION is a pattern for the target language's
negations, so that the judge owes nothing to the product's own idea of them.
"""

import argparse
import re
from pathlib import Path

from reorder_tf import Translator
from reorder_tf.formats.lines import read_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("sentences", type=Path, help="negated source sentences")
    parser.add_argument("negation")
    parser.add_argument("--show", action="store_true", help="print every translation, and not only the lost")
    parser.add_argument("--memory", action="store_true", help="use the memory, and its near matches if any")
    given = parser.parse_args()
    sources = list(read_lines(given.sentences))
    answers = Translator.load(given.model).search(sources, memory=given.memory)
    lost = [
        answer for answer in answers if not re.search(given.negation, answer["translation"], re.IGNORECASE)
    ]
    for source, answer in zip(sources, answers, strict=True):
        if given.show or answer in lost:
            print(source, answer["translation"], f"{answer['confidence']:.2f}", answer["warnings"], sep="\t")
    unwarned = sum(not answer["warnings"] for answer in lost)
    # A weak model has low confidence in everything, which would hide a check that does not work.
    unnamed = sum("untranslated word" not in answer["warnings"] for answer in lost)
    forced = sum("forced negation" in answer["warnings"] for answer in answers)
    print(f"Kept: {len(answers) - len(lost)} of {len(answers)}, of which {forced} forced")
    print(f"Lost with no warning: {unwarned} ({unwarned / len(answers):.1%})")
    print(f"Lost with no `untranslated word`: {unnamed} ({unnamed / len(answers):.1%})")


if __name__ == "__main__":
    main()
