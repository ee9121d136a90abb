"""The part of `translate` that fills and updates catalogues, resource files, documents and their folders."""

from argparse import Namespace
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pipelines.commands.common import print_lines
from reorder_tf.errors import InputError, OtherFormat
from reorder_tf.formats.filling.languages import WrongLanguage
from reorder_tf.formats.filling.registry import format_of, require_format
from reorder_tf.formats.lines import ending_of
from reorder_tf.formats.messages.search import Search
from reorder_tf.formats.resources.drafts import drafts_path
from reorder_tf.formats.resources.provenance import provenance_path
from reorder_tf.formats.updating.folders import files_below, paired
from reorder_tf.formats.updating.job import Job, open_job
from reorder_tf.formats.updating.project import Project
from reorder_tf.formats.updating.saving import write_in_place, write_new
from reorder_tf.runtime.progress import progress, say, warn
from reorder_tf.runtime.stores.address import Address, located

_BEHIND = 1  # The exit code of --check.


def check_files(given: Namespace) -> None:
    """Refuses flags and files that do not go together, before a model is loaded."""
    source, output, existing = given.input, given.output, given.existing
    if given.json or given.n_best > 1 or given.beam_options:
        raise InputError("A file takes one translation for each text: leave out --json, --n-best and --.")
    if existing and (given.update or source.is_dir()):
        raise InputError(
            "--existing goes with one new file. With --update, --output is the existing translation."
        )
    if given.update and isinstance(located(output), Address):
        raise InputError("--update changes files in place, so --output must be on this machine.")
    if output.exists() and output.is_dir() != source.is_dir():
        raise InputError("--input and --output must both be files, or both be folders.")
    if source.is_dir():
        return
    known = require_format(source)
    is_unnamed = not given.update and (not format_of(output) or ending_of(output) == ".txt")
    if not (format_of(output) is known or is_unnamed) or output.suffix.lower() in (".mo", ".gz"):
        raise InputError(f"The output is in the format of {source}, so it cannot be {output}.")
    if existing and (known.is_whole or format_of(existing) is not known):
        raise InputError("--existing and --input must be catalogues or resource files of one format.")
    if not given.update:
        check_new(output)
        known.open(source, given.encoding)
    elif ending_of(output) == ".pot":
        raise InputError(f"{output} is a template. Give its translation as --output.")
    elif known.kind != "catalogue" and source.resolve() == output.resolve():
        raise InputError(f"{source} does not hold its translations. Give their file as --output.")


def check_new(output: Path) -> None:
    """Refuses an output that would replace a file."""
    if located(output).exists():
        advice = ", or bring this one up to date with --update" * bool(format_of(output))
        raise InputError(f"{output} exists. Name a new file{advice}.")
    if located(drafts_path(output)).exists():
        raise InputError(f"{drafts_path(output)} exists. Remove it, or name a new file.")


def translate_files(given: Namespace, search: Search, languages: Sequence[str]) -> int:
    """Returns the exit code. In a folder, a file that is refused does not stop the others."""
    is_folder, counts = given.input.is_dir(), Counter[str]()
    pairs = _pairs(given, languages, counts) if is_folder else {given.input: given.output}

    @contextmanager
    def skipping_refusals() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if not is_folder:
                raise
            is_foreign = isinstance(error, WrongLanguage | OtherFormat)
            counts["passed over" if is_foreign else "refused"] += 1
            say(f"{'Passed over' if is_foreign else 'Error'}: {error}")

    jobs: deque[Job] = deque()
    for source, target in progress(pairs.items(), "Reading", "files"):
        with skipping_refusals():
            existing = target if given.update and target.exists() else given.existing
            job = open_job(source, existing, target, languages, given.encoding)
            if is_folder and job.is_new and not job.has_texts:  # Such as Android's colours.
                raise OtherFormat(f"{source} holds no text to translate.")
            jobs.append(job)
    if given.check:
        behind = [f"{job.target}: {_lack(job)}" for job in jobs if job.is_behind]
        print_lines(behind)
        counts.update({"behind": len(behind), "up to date": len(jobs) - len(behind)})
    elif given.update or given.existing:
        search = Project((entry for job in jobs for entry in job.approved), search, languages).search
    while jobs and not given.check:
        with skipping_refusals():
            counts[_run(jobs.popleft(), search, given.update)] += 1
    if is_folder or counts["up to date"]:
        say(f"{given.output}: {', '.join(f'{count:,} file(s) {what}' for what, count in (+counts).items())}.")
    if counts["refused"]:
        raise InputError(f"{counts['refused']:,} file(s) were refused, as said above.")
    return _BEHIND if counts["behind"] and given.check else 0


def _pairs(given: Namespace, languages: Sequence[str], counts: Counter[str]) -> dict[Path, Path]:
    """Each source in the folder, with its translation's path. The other files count as passed over."""
    if not (pairs := paired(given.input, given.output, languages, given.encoding)):
        raise InputError(f"{given.input} holds no catalogue, resource file or document to translate.")
    for target in () if given.update else pairs.values():
        check_new(target)
    used = {path.resolve() for pair in pairs.items() for path in pair}
    counts["passed over"] = sum(path.resolve() not in used for path in files_below(given.input))
    return pairs


def _lack(job: Job) -> str:
    """Why it is behind."""
    if job.is_new:
        return "does not exist"
    if job.is_edited:
        return (
            f"{job.source} has changed, but a person has edited this translation, so it stays. Delete it to "
            f"get a new draft, or bring it up to date yourself and delete {provenance_path(job.target)}"
        )
    return ", ".join(f"{count:,} {kind}" for kind, count in job.lacks.items())


def _run(job: Job, search: Search, in_place: bool) -> str:
    """Translates and writes one file, and says in a few words what became of it."""
    files = job.run(search)
    if in_place:
        write_in_place(job.target, job.before, files)
    else:
        write_new(job.target, files)
    if job.is_edited:
        warn(f"{job.target}: {_lack(job)}.")
        return "behind"
    if in_place and not job.is_behind:
        return "up to date"
    for line, words in job.report.warnings:
        warn(f"{job.source}, line {line}: {words}" if line else words)
    if job.is_behind and not job.is_new:
        say(f"{job.target}: {_lack(job)}.")
    table = f" {drafts_path(job.target).name} lists the drafts." if files.table else ""
    say(f"{job.target}: {job.report.summary()}{table}")
    return "written"
