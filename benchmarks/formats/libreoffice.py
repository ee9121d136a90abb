"""Translates DOCX files, and has LibreOffice count the paragraphs, tables and pictures of input and output.

    python benchmarks/formats/libreoffice.py FILES... [--model DIR]

It needs `soffice` on the PATH. Without --model, a stand-in changes every word and shuffles the words.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from documents import translator_for
from lxml import etree

from reorder_tf import InputError
from reorder_tf.formats.filling.fill import fill

_ELEMENTS = {"paragraphs": ("{*}p", "{*}h"), "tables": ("{*}table",), "pictures": ("{*}image",)}


def counted(path: Path) -> dict[str, int]:
    root = etree.parse(path, etree.XMLParser(huge_tree=True))
    return {name: sum(1 for _ in root.iter(*tags)) for name, tags in _ELEMENTS.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", type=Path)
    given = parser.parse_args()
    search, languages = translator_for(given.model)
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder, taken = Path(scratch), {}
        for number, path in enumerate(given.files):
            try:
                content, report = fill(path, search, languages)
            except InputError as error:
                print(error)
                totals["refused"] += 1
                continue
            (folder / f"{number}-source.docx").write_bytes(path.read_bytes())
            (folder / f"{number}-translation.docx").write_bytes(content)
            totals.update({"passages translated": report.approved + len(report.drafts), "left": report.left})
            taken[number] = path
        command = [
            "soffice",
            f"-env:UserInstallation={folder.as_uri()}",
            "--headless",
            "--convert-to",
            "fodt",
        ]
        subprocess.run([*command, *folder.glob("*.docx")], cwd=folder, check=True, capture_output=True)
        for number, path in taken.items():
            source, translation = (folder / f"{number}-{side}.fodt" for side in ("source", "translation"))
            if not source.exists():
                totals["that LibreOffice cannot open as they are"] += 1
                continue
            before, after = counted(source), counted(translation) if translation.exists() else None
            totals.update({"files": 1, "alike": before == after, **before})
            if before != after:
                print(f"{path} had {before}, and has {after}")
    print(json.dumps(totals))


if __name__ == "__main__":
    main()
