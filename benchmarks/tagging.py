"""The tagger's accuracy, trained on one CoNLL-U file and scored on another."""

import argparse
from pathlib import Path
from statistics import mean

from reorder_tf.preorder import read_treebank
from reorder_tf.preorder.tagger import train_tagger
from reorder_tf.text.rule_table import rules_for


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    given = parser.parse_args()
    tagger = train_tagger(rules_for(pretokenized=True), read_treebank(given.train))
    right = [
        guess == tag
        for sentence in read_treebank(given.test)
        for guess, (_, tag) in zip(tagger.tag([word for word, _ in sentence]), sentence, strict=True)
    ]
    print(f"{mean(right):.2%} of {len(right):,} words")


if __name__ == "__main__":
    main()
