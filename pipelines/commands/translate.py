"""Translate standard input, one line out for each line in.

With --input and --output, it fills a file such as a PO or XLIFF catalogue, or a Beam job translates a large
text file. Options after -- go to Beam.
"""

import json
import queue
import sys
import tempfile
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from pipelines.commands.common import add_encoding, positive, print_lines
from pipelines.commands.places import Directory, Input
from reorder_tf.data.shards import read_shards, write_shards
from reorder_tf.errors import InputError
from reorder_tf.formats.filling.fill import fill_documents
from reorder_tf.formats.filling.languages import target_language
from reorder_tf.formats.filling.plain import plain_lines
from reorder_tf.formats.filling.registry import Format, format_of, refuse_other_formats
from reorder_tf.formats.lines import decode_lines, ending_of, read_lines
from reorder_tf.formats.messages.search import Answer, search_messages
from reorder_tf.formats.resources.drafts import drafts_path, drafts_table
from reorder_tf.formats.resources.files import RESOURCES
from reorder_tf.limits import MAX_BEAM, OK
from reorder_tf.runtime.progress import progress, say, warn
from reorder_tf.runtime.storage import atomic
from reorder_tf.runtime.stores.address import Address, Place, located
from reorder_tf.runtime.stores.mirror import PARTIAL_PREFIX, shared
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.serving.versions import find_export


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        type=Directory,
        required=True,
        metavar="DIR",
        help="A SavedModel, or a base path for its newest version.",
    )
    parser.add_argument(
        "--beam", type=positive, metavar="N", help=f"Beam size, up to {MAX_BEAM} (default: the export's)."
    )
    parser.add_argument(
        "--batch-size",
        type=positive,
        default=512,
        metavar="N",
        help="The most lines in one request (default: 512).",
    )
    parser.add_argument(
        "--n-best", type=positive, default=1, metavar="N", help="Give N translations, with tabs between them."
    )
    parser.add_argument(
        "--json",
        action="store_true",
        help="Print an object a line, with origin, confidence, warnings, score, status, words, order, links.",
    )
    parser.add_argument(
        "--input",
        type=Input,
        metavar="FILE",
        help="A catalogue, an app's resource file or a document, or a text file for the Beam job.",
    )
    parser.add_argument("--output", type=Directory, metavar="FILE", help="The new file that it writes.")
    parser.add_argument(
        "--existing",
        type=Input,
        metavar="FILE",
        help="An earlier translation of an app's resource file. The output is that, with what it lacks.",
    )
    parser.add_argument(
        "--target-lang",
        metavar="CODE",
        help="The target language, for a model that does not name its own. A model for another is refused.",
    )
    add_encoding(parser)
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    if not given.n_best <= (given.beam or given.n_best) <= MAX_BEAM:
        raise InputError(f"--n-best can be no larger than --beam, and --beam no larger than {MAX_BEAM}.")
    if bool(given.input) != bool(given.output) or (given.beam_options and not given.input):
        raise InputError("A catalogue or the Beam job needs both --input and --output.")
    if given.output and located(given.output).exists():
        advice = ", and give this one with --existing" * (ending_of(given.output) in RESOURCES)
        raise InputError(f"{given.output} exists. Name a new file{advice}.")
    if given.output and located(drafts_path(given.output)).exists():
        raise InputError(f"{drafts_path(given.output)} exists. Remove it, or name a new file.")
    if given.input and (opener := format_of(given.input)) and opener.kind != "text":
        _fill_file(given, opener)
    elif given.existing:
        raise InputError("--existing needs an app's resource file as --input.")
    else:
        _translate_lines(given)


def _fill_file(given: Namespace, opener: Format) -> None:
    if given.json or given.n_best > 1 or given.beam_options:
        raise InputError("This file takes one translation for each text: leave out --json, --n-best and --.")
    if format_of(given.output) not in (
        None,
        opener,
        format_of(Path("a.txt")),
    ) or given.output.suffix.lower() in (".mo", ".gz"):
        raise InputError(f"The output is in the format of {given.input}, so it cannot be {given.output}.")
    export = find_export(given.model)
    if given.existing and not (opener.kind == "resource" and format_of(given.existing) is opener):
        raise InputError(f"--existing and --input must both end in one of {', '.join(RESOURCES)}.")
    document = opener.open(
        given.input, given.encoding, *filter(None, [given.existing])
    )  # Damage shows before a model is loaded.
    translator = _load(export)
    languages = _languages(translator, given)

    def search(texts: list[str], contexts: list[str] | None = None) -> Iterable[Answer]:
        contexts = contexts or [""] * len(texts)

        def batch(rows: slice) -> list[Answer]:
            return translator.search(texts[rows], beam=given.beam, contexts=contexts[rows])

        starts = range(0, len(texts), given.batch_size)
        answers = (answer for start in starts for answer in batch(slice(start, start + given.batch_size)))
        return progress(answers, "Translating", "entries", len(texts))

    ((content, report),) = fill_documents([document], search, languages)
    with _new_file(given.output) as partial:
        partial.write_bytes(content)
        if report.beside:  # First, so that no draft is ever without its row.
            with _new_file(drafts_path(given.output)) as table:
                table.write_bytes(drafts_table(report.beside))
    for line, words in report.warnings:
        warn(f"{given.input}, line {line}: {words}" if line else words)
    say(f"{given.output}: {report.summary()}")
    if report.beside:
        say(f"The format has no mark for review, so {drafts_path(given.output)} lists the drafts.")


def _load(export: Place) -> Any:
    start_tensorflow()
    from reorder_tf.serving.translator import Translator

    return Translator.load(export)


def _languages(translator: Any, given: Namespace) -> tuple[str, str]:
    source, target = translator.languages
    return source, target_language(target, given.target_lang)


@contextmanager
def _new_file(path: Path) -> Iterator[Path]:
    """As `atomic`, but a file that has appeared at `path` meanwhile stays."""
    with atomic(path) as partial:
        yield partial
        if not _takes_name(partial, path):
            kept = shared(partial.rename(path.with_stem(f"{path.stem}-{uuid4().hex[:6]}")))
            raise InputError(f"{path} has appeared meanwhile, and stays. The translation is in {kept}.")


def _takes_name(partial: Path, path: Path) -> bool:
    if isinstance(address := located(path), Address):
        return bool(address.write_if(None, partial.read_bytes()))
    with suppress(FileExistsError):
        path.touch(exist_ok=False)
        return True
    return False


def _translate_lines(given: Namespace) -> None:
    if given.input:
        refuse_other_formats(given.input)
    export = find_export(given.model.absolute())
    options = {"beam": given.beam, "n_best": given.n_best}
    refused: list[int] = []
    if given.input:
        with _new_file(given.output) as partial, partial.open("wb") as file:
            file.writelines(
                f"{line}\n".encode()
                for line in _lines(_from_job(export, options, given), given.json, refused)
            )
    else:
        print_lines(_lines(_from_stream(export, options, given), given.json, refused), at_once=True)
    if refused and not given.json:
        raise InputError(
            f"{len(refused):,} line(s) were refused and left blank; the first is line {refused[0]:,}."
        )


def _lines(answers: Iterable[Answer], as_json: bool, refused: list[int]) -> Iterator[str]:
    for number, answer in enumerate(answers, 1):
        if answer["status"] != OK:
            warn(f"Line {number:,} was refused: {answer['status']}.")
            refused.append(number)
        elif answer.get("warnings") and not as_json:
            warn(f"Line {number:,}: {answer['warnings']}.")
        if as_json:
            yield json.dumps(answer, ensure_ascii=False)
        else:
            # A memory's translation may hold a line feed that its source did not.
            yield "\t".join(filter(None, answer["translations"])).replace("\n", " ")


def _from_stream(export: Place, options: dict[str, Any], given: Namespace) -> Iterator[Answer]:
    translator = _load(export)
    _, language = _languages(translator, given)
    # A stream of our own: Python cannot exit while a thread is blocked on sys.stdin's.
    stream = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    lines = plain_lines(decode_lines(stream, "standard input", given.encoding), "standard input")
    batches = _ready_batches(lines, given.batch_size)
    answers = (
        one for batch in batches for one in search_messages(translator.search, batch, language, **options)
    )
    return (
        answers
        if sys.stdin.isatty() or sys.stdout.isatty()
        else iter(progress(answers, "Translating", "lines"))
    )


def _ready_batches(lines: Iterable[str], size: int) -> Iterator[list[str]]:
    """Takes the lines that have arrived, and never waits for more to fill a batch."""
    arrived: queue.Queue[str | Exception] = queue.Queue(2 * size)

    def read() -> None:
        try:
            for line in lines:
                arrived.put(line)
            arrived.put(EOFError())
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        taken = [arrived.get()]
        while len(taken) < size and not arrived.empty():
            taken.append(arrived.get())
        yield [line for line in taken if isinstance(line, str)]
        if isinstance(taken[-1], EOFError):
            return
        if isinstance(taken[-1], Exception):
            raise taken[-1]


def _from_job(export: Place, options: dict[str, Any], given: Namespace) -> Iterator[Answer]:
    language = _languages(_load(export), given)[1] if given.target_lang else ""
    with _scratch_beside(given.output) as scratch:
        lines, answers = scratch / "lines", scratch / "answers"
        if write_shards(lines, plain_lines(read_lines(given.input, given.encoding), given.input)):
            start_tensorflow()
            from beam_jobs.launch import run_job
            from beam_jobs.translate import TranslateLines

            run_job(
                "Translating",
                TranslateLines(lines, export, language, options, answers),
                lines,
                answers,
                given.beam_options,
            )
        yield from read_shards(answers)


@contextmanager
def _scratch_beside(output: Path) -> Iterator[Path]:
    """Workers can reach that."""
    with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=output.absolute().parent) as scratch:
        try:
            yield Path(scratch)
        finally:
            if isinstance(address := located(scratch), Address):
                address.delete()
