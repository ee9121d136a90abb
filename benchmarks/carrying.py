"""The share of numbers and URLs, put at random places in test sentences, that reach the output."""

import argparse
import random
import unicodedata
from pathlib import Path
from statistics import mean

from reorder_tf import Translator
from reorder_tf.text import tokenize
from reorder_tf.text.lines import read_lines


def by_value(word: str) -> str:
    return "".join(str(unicodedata.decimal(character, character)) for character in word)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("text", type=Path)
    given = parser.parse_args()
    translator, draw = Translator.load(given.model), random.Random(0)
    sentences = [line.split(" ") for line in read_lines(given.text)]
    for form in ("{}", "{}.75", "https://example.org/Page?id={}"):
        added = [form.format(draw.randrange(100_000)) for _ in sentences]
        places = [draw.randint(0, len(words)) for words in sentences]
        texts = [
            " ".join([*words[:at], word, *words[at:]])
            for words, word, at in zip(sentences, added, places, strict=True)
        ]
        translations = zip(added, translator.translate(texts), strict=True)
        arrived = [tokenize(by_value(translation)).count(word) == 1 for word, translation in translations]
        print(f"{form:32} {mean(arrived):.2%} of {len(arrived):,} arrive, once", flush=True)


if __name__ == "__main__":
    main()
