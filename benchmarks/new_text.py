"""Scores an export's network on text from elsewhere, and counts its warnings and its protected spans."""

from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

from reorder_tf import Translator
from reorder_tf.evaluation.scores import score
from reorder_tf.evaluation.usability import spans_kept
from reorder_tf.formats.lines import read_lines
from reorder_tf.text.rule_table import rules_for


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    for name in "model", "source", "reference":
        parser.add_argument(name, type=Path)
    parser.add_argument("--output", type=Path, help="For each translation, with its warnings.")
    given = parser.parse_args()
    sources, references = (list(read_lines(path)) for path in (given.source, given.reference))
    answers = Translator.load(given.model).search(sources, memory=False)
    translations, warnings = ([answer[name] for answer in answers] for name in ("translation", "warnings"))
    print("BLEU {bleu:.1f}, chrF {chrf:.1f}".format(**score(translations, references, "13a")))
    print(
        "Protected spans kept: {kept} of {total}".format(
            **spans_kept(sources, translations, rules_for().span)
        )
    )
    reasons = Counter(part.partition(":")[0] for row in filter(None, warnings) for part in row.split("; "))
    print(f"With a warning: {sum(map(bool, warnings)) / len(warnings):.0%}", dict(reasons))
    if given.output:
        given.output.write_text("".join(map("{}\t{}\n".format, translations, warnings)), "utf-8")


if __name__ == "__main__":
    main()
