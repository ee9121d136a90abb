"""Takes a PO file from one release to the next, and scores the drafts against the later translation.

The later catalogue, emptied, is the template. A string is "changed" if msgmerge finds an old source that is
like it, and else "new". Only those that a person has translated in the later release are scored.
Run it as `python benchmarks/update.py --model DIR [OLD LATER]...`. It needs gettext. Each is a PO file, or a
release such as `pretalx==2024.1.0`, whose wheel pip downloads. Without any, it takes those of `RELEASES`.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile

import polib
import sacrebleu

import reorder_tf
from reorder_tf.formats.filling.fill import fill
from reorder_tf.formats.messages.search import Search
from reorder_tf.formats.updating.job import open_job
from reorder_tf.formats.updating.project import Project
from reorder_tf.formats.updating.saving import write_in_place
from reorder_tf.formats.updating.voice import forms_of_address

Texts = dict[tuple[str | None, str], str]  # By context and source.
RELEASES = [
    *("pretalx==2024.1.0", "pretalx==2025.1.0"),
    *("Weblate==5.4", "Weblate==5.8.4"),
    *("pretix==2024.1.0", "pretix==2024.11.0"),
    *("Flask-Security-Too==5.3.3", "Flask-Security==5.7.1"),
]


def catalogue_of(release: str, language: str, folder: Path) -> Path:
    """The largest catalogue for the language in a release's wheel."""
    if "==" not in release:
        return Path(release)
    flags = ["--quiet", "--no-deps", "--only-binary", ":all:", "--dest", str(folder := folder / release)]
    subprocess.run([sys.executable, "-m", "pip", "download", *flags, release], check=True)
    with ZipFile(next(folder.glob("*.whl"))) as wheel:
        pattern = rf"/{language}(_{language.upper()})?/LC_MESSAGES/.*\.po$"
        found = [one for one in wheel.infolist() if re.search(pattern, one.filename)]
        return Path(wheel.extract(max(found, key=lambda one: one.file_size), folder))


def texts_of(path: Path, approved_only: bool = False) -> Texts:
    entries = (one for one in polib.pofile(str(path)) if not (one.obsolete or (approved_only and one.fuzzy)))
    texts = {(one.msgctxt, one.msgid): one.msgstr or one.msgstr_plural.get(0, "") for one in entries}
    return {key: text for key, text in texts.items() if text}


def write_template(later: Path, path: Path) -> None:
    template = polib.POFile()
    template.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    for entry in polib.pofile(str(later)):
        if not entry.obsolete:
            entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
            entry.fuzzy, entry.previous_msgid, entry.previous_msgid_plural = False, None, None
            template.append(entry)
    template.save(str(path))


def update(template: Path, path: Path, search: Search, languages: Sequence[str]) -> None:
    job = open_job(template, path, path, languages)
    write_in_place(path, job.before, job.run(Project(job.approved, search, languages).search))


def kept_entries(old: Path, template: Path, updated: Path) -> tuple[int, int]:
    """How many approved entries still have their source, and how many of those are the same bytes."""
    sources = {(one.msgctxt, one.msgid, one.msgid_plural) for one in polib.pofile(str(template))}
    now, staying = {block.strip() for block in updated.read_bytes().split(b"\n\n")}, []
    for block in old.read_bytes().split(b"\n\n"):
        for entry in polib.pofile(block.decode()) if block.strip() else ():
            if entry.translated() and (entry.msgctxt, entry.msgid, entry.msgid_plural) in sources:
                staying.append(block.strip())
    return len(staying), sum(block in now for block in staying)


def msgfmt_errors(path: Path, *flags: str) -> int:
    command = ["msgfmt", "--check", *flags, "-o", os.devnull, str(path)]
    ran = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"}, check=False
    )
    return sum(map(int, re.findall(r"found (\d+) fatal", ran.stderr))) or ran.returncode


def measure(old: Path, later: Path, search: Search, languages: Sequence[str], folder: Path) -> None:
    template, ours, merged, network = (
        folder / name for name in ("a.pot", "ours.po", "merged.po", "network.po")
    )
    write_template(later, template)
    update(template, Path(shutil.copy(old, ours)), search, languages)
    first = ours.read_bytes()
    update(template, ours, search, languages)
    subprocess.run(["msgmerge", "--quiet", old, template, "-o", merged], check=True)
    # Without the old release's drafts and near matches, all that is left to fill is the network's.
    subprocess.run(["msgmerge", "--quiet", "--no-fuzzy-matching", old, template, "-o", network], check=True)
    subprocess.run(["msgattrib", "--clear-fuzzy", "--empty", network, "-o", network], check=True)
    network.write_bytes(fill(network, search, languages)[0])
    before, after = msgfmt_errors(old), msgfmt_errors(ours, "--use-fuzzy")
    print(f"  msgfmt --check: {before} error(s) in the old release, {after} in ours with its drafts")
    print("  {} approved entries stay, {} of them byte for byte".format(*kept_entries(old, template, ours)))
    print(f"  a second run changes {'nothing' if ours.read_bytes() == first else 'the file'}")

    drafts = {"msgmerge": texts_of(merged), "network": texts_of(network), "--update": texts_of(ours)}
    approved = texts_of(old, approved_only=True)
    drafts = {name: without(texts, approved) for name, texts in drafts.items()}
    print_scores(drafts, without(texts_of(later, approved_only=True), approved))
    notes = {(one.msgctxt, one.msgid): one.tcomment for one in polib.pofile(str(ours))}
    print_addresses(drafts, approved, notes, languages[1])


def without(texts: Texts, others: Texts) -> Texts:
    return {key: text for key, text in texts.items() if key not in others}


def print_scores(drafts: dict[str, Texts], references: Texts) -> None:
    new = without(references, drafts["msgmerge"])
    for kind, wanted in ("changed", without(references, new)), ("new", new):
        for name, texts in drafts.items() if wanted else ():
            chrf = sacrebleu.corpus_chrf([texts.get(key, "") for key in wanted], [list(wanted.values())])
            print(f"  chrF of {name} on {len(wanted)} {kind} strings: {chrf.score:.1f}")


def print_addresses(drafts: dict[str, Texts], approved: Texts, notes: Texts, language: str) -> None:
    used = [form for text in approved.values() for form in forms_of_address(text, language)]
    usual = max(used, key=used.count, default="")
    print(f"  the project says {usual!r} in {used.count(usual)} of {len(used)} addresses")
    other = []
    for name in "network", "--update":
        forms = {key: forms_of_address(text, language) for key, text in drafts[name].items()}
        other = [key for key, found in forms.items() if set(found) - {usual}]
        mixed = sum(len(found) > 1 for found in forms.values())
        print(
            f"  {name}: of {len(forms)} drafts, {len(other)} use another form, and {mixed} of those mix two"
        )
    warned = sum("but the project says" in notes[key] or "forms of address" in notes[key] for key in other)
    print(f"  --update warns of {warned} of its {len(other)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="*", default=RELEASES)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--outputs", type=Path, help="A folder in which to keep the catalogues.")
    given = parser.parse_args()
    translator = reorder_tf.Translator.load(given.model)
    with tempfile.TemporaryDirectory() as scratch:
        for number, pair in enumerate(zip(given.releases[::2], given.releases[1::2], strict=True)):
            (folder := Path(given.outputs or scratch, str(number))).mkdir(parents=True, exist_ok=True)
            print(" to ".join(pair))
            old, later = (catalogue_of(one, translator.languages[1], Path(scratch)) for one in pair)
            measure(old, later, translator.search, translator.languages, folder)


if __name__ == "__main__":
    main()
