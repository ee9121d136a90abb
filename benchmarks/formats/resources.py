"""Independent readers of apps' resource files: `aapt2` for Android's, and openstep-plist for .strings."""

import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from reorder_tf.formats.filling.fill import fill
from reorder_tf.formats.lines import read_text
from reorder_tf.formats.messages.search import Search
from reorder_tf.formats.resources.files import open_resource

Values = dict[str, Any]  # By key, in the file's order.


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
    parts = re.split(r"resource 0x0+ (\S+)", re.sub(r" src=\S+|type \S+ entryCount=\d+", "", dump))
    return dict(zip(parts[1::2], map(str.strip, parts[2::2]), strict=True))


READERS = {
    **dict.fromkeys((".json", ".arb", ".xcstrings"), read_json),
    ".strings": read_strings,
    ".xml": read_android,
}


def measure(
    path: Path, search: Search, languages: Sequence[str], output: Path, is_identity: bool
) -> Counter[str]:
    try:
        before = READERS[path.suffix](path)
    except subprocess.CalledProcessError:
        return Counter({"that the reader refuses as they are": 1})
    content, report = fill(path, search, languages)
    output.write_bytes(content)
    after = READERS[path.suffix](output)
    before.pop("/@@locale", None)
    if path.suffix == ".xml":  # What is not to be translated is left out.
        names = {str(key.steps[0]).partition(":")[0] for key in open_resource(path, "utf-8").texts}
        before = {key: value for key, value in before.items() if key.partition("/")[2] in names}
    # A model changes the texts, but in a string catalog only those that are missing or new.
    may_differ = {key for key, value in before.items() if isinstance(value, str) and not is_identity}
    if path.suffix == ".xcstrings":
        fresh = {key.rpartition("/")[0] for key, value in before.items() if value in ("new", "")}
        may_differ = {key for key in may_differ if key.rpartition("/")[0] in fresh}
    is_alike = [key for key in after if key in before] == list(before) and all(
        after[key] == value for key, value in before.items() if key not in may_differ
    )
    counts = {"approved": report.approved, "drafts": len(report.drafts), "left": report.left}
    return Counter({"files": 1, "alike": is_alike, "same bytes": content == path.read_bytes(), **counts})
