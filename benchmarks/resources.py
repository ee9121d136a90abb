"""Fills apps' resource files, and has independent readers compare each output with its input.

Without --model, the translator changes nothing, and every value must come back as it was. With one, the keys
and the structure must. It needs `aapt2` for Android's files, and the package openstep-plist for .strings.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from reorder_tf import InputError
from reorder_tf.formats.filling.fill import fill
from reorder_tf.formats.lines import read_text
from reorder_tf.formats.messages.search import Answer, Search

Values = dict[str, Any]  # By key, in the file's order.

_LANGUAGES = "", "xx"  # A private code, which has no plural forms to add.


def read_json(path: Path) -> Values:
    def leaves(value: Any, key: str) -> Iterator[tuple[str, Any]]:
        if not isinstance(value, dict | list):
            yield key, value
            return
        for name, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(member, f"{key}/{name}")

    return dict(leaves(json.loads(path.read_bytes()), ""))


def read_strings(path: Path) -> Values:
    import openstep_plist

    return openstep_plist.loads(f"{{{read_text(path)}\n}}")


def read_android(path: Path) -> Values:
    """What aapt2 compiles it to."""
    with tempfile.TemporaryDirectory() as scratch:
        (copy := Path(scratch, "values", "strings.xml")).parent.mkdir()
        copy.write_bytes(path.read_bytes())
        subprocess.run(["aapt2", "compile", copy, "-o", scratch], check=True)
        dump = subprocess.check_output(
            ["aapt2", "dump", "apc", f"{scratch}/values_strings.arsc.flat"], text=True
        )
    parts = re.split(r"resource 0x0+ (\S+)", re.sub(r" src=\S+", "", dump))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


READERS = {
    **dict.fromkeys((".json", ".arb", ".xcstrings"), read_json),
    ".strings": read_strings,
    ".xml": read_android,
}


def unchanged(texts: Sequence[str], **_: Any) -> list[Answer]:
    return [{"status": "ok", "translation": text} for text in texts]


def measure(path: Path, search: Search, languages: Sequence[str], output: Path) -> Counter[str]:
    try:
        before = READERS[path.suffix](path)
    except subprocess.CalledProcessError:
        return Counter({"that the reader refuses as they are": 1})
    content, report = fill(path, search, languages)
    output.write_bytes(content)
    after = READERS[path.suffix](output)
    before.pop("/@@locale", None)
    # A model changes the texts, but in a string catalog only those that are missing or new.
    may_differ = {key for key, value in before.items() if isinstance(value, str) and search is not unchanged}
    if path.suffix == ".xcstrings":
        fresh = {key.rpartition("/")[0] for key, value in before.items() if value in ("new", "")}
        may_differ = {key for key in may_differ if key.rpartition("/")[0] in fresh}
    is_alike = [key for key in after if key in before] == list(before) and all(
        after[key] == value for key, value in before.items() if key not in may_differ
    )
    if not is_alike:
        print(f"{path} has changed")
    counts = {"approved": report.approved, "drafts": len(report.drafts), "left": report.left}
    return Counter({"files": 1, "alike": is_alike, "same bytes": content == path.read_bytes(), **counts})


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
                totals[path.suffix].update(measure(path, search, languages, output))
            except InputError as error:
                print(error)
                totals[path.suffix]["refused"] += 1
    for ending, counts in totals.items():
        print(f"{ending}: {', '.join(f'{count:,} {name}' for name, count in counts.items())}")


if __name__ == "__main__":
    main()
