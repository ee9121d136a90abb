"""Translates documents and resource files, and has independent readers compare each output with its input.

Without --model, the translator changes nothing, and all text must come back as it was. With one, the
structure must. Run it as `python benchmarks/formats FILES`. Its two modules name the readers that it needs.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import documents
import resources

from reorder_tf import InputError
from reorder_tf.formats.messages.search import Answer, Search

_LANGUAGES = "", "xx"  # A private code, which has no plural forms to add.


def unchanged(texts: Sequence[str], **_: Any) -> list[Answer]:
    return [{"status": "ok", "translation": text} for text in texts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--outputs", type=Path, help="A folder in which to keep the filled files.")
    given = parser.parse_args()
    search: Search = unchanged
    languages = _LANGUAGES
    if given.model:
        from reorder_tf import Translator

        translator = Translator.load(given.model)
        search, languages = translator.search, translator.languages
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        for number, path in enumerate(given.files):
            try:
                output = Path(given.outputs or scratch, f"{number}-{path.name}")
                measure = documents.measure if path.suffix in documents.READERS else resources.measure
                totals[path.suffix].update(
                    counts := measure(path, search, languages, output, not given.model)
                )
                if counts["files"] != counts["alike"]:
                    print(f"{path} has changed")
            except InputError as error:
                print(error)
                totals[path.suffix]["refused"] += 1
    for ending, counts in totals.items():
        print(f"{ending}: {', '.join(f'{count:,} {name}' for name, count in counts.items())}")


if __name__ == "__main__":
    main()
