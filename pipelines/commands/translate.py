"""Translate standard input, one line out for each line in.

With --input and --output, it translates a catalogue, an app's resource file, a document or a folder of them,
and with --update it brings an existing translation up to date. A Beam job translates a large text file;
options after -- go to Beam.
"""

import json
import queue
import signal
import sys
import tempfile
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from pipelines.commands.common import Directory, Input, add_encoding, positive, print_lines
from pipelines.commands.translate_files import check_files, check_new, translate_files
from reorder_tf.data.shards import read_shards, write_shards
from reorder_tf.errors import InputError
from reorder_tf.formats.filling.languages import target_language
from reorder_tf.formats.filling.plain import plain_lines
from reorder_tf.formats.filling.registry import format_of, refuse_other_formats
from reorder_tf.formats.lines import decode_lines, read_lines
from reorder_tf.formats.messages.search import Answer, search_messages
from reorder_tf.formats.updating.saving import new_file
from reorder_tf.limits import MAX_BEAM, OK
from reorder_tf.runtime.progress import progress, warn
from reorder_tf.runtime.stores.address import Address, Place, located
from reorder_tf.runtime.stores.copies import fetched
from reorder_tf.runtime.stores.mirror import PARTIAL_PREFIX
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.serving.versions import DESCRIPTION, Description, find_export

_Translated = Generator[tuple[str, Answer], None, None]  # Each line with its answer.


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
        metavar="PATH",
        help="A catalogue, an app's resource file, a document, a folder of them, or text for the Beam job.",
    )
    parser.add_argument(
        "--output", type=Directory, metavar="PATH", help="The new file or the folder to write."
    )
    parser.add_argument(
        "--update", action="store_true", help="Bring the translation in --output up to --input, in place."
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="With --update: write nothing, list the files that are behind, and exit with 1 if any is.",
    )
    parser.add_argument(
        "--existing",
        type=Input,
        metavar="FILE",
        help="An earlier translation of a catalogue or a resource file. The output is that, updated.",
    )
    parser.add_argument(
        "--target-lang",
        metavar="CODE",
        help="The target language, for a model that does not name its own. A model for another is refused.",
    )
    parser.add_argument(
        "--workdir", type=Directory, metavar="DIR", help="The model's work directory, for --examples."
    )
    parser.add_argument(
        "--examples",
        action="store_true",
        help="With --json and --workdir, add similar approved pairs and a gloss to each line.",
    )
    add_encoding(parser)
    parser.set_defaults(main=main)


def main(given: Namespace) -> int:
    given.update |= given.check
    if not given.n_best <= (given.beam or given.n_best) <= MAX_BEAM:
        raise InputError(f"--n-best can be no larger than --beam, and --beam no larger than {MAX_BEAM}.")
    if (given.examples or given.workdir) and not (given.examples and given.workdir and given.json):
        raise InputError("--examples, --workdir and --json go together.")
    if not (given.input or given.output or given.update or given.existing or given.beam_options):
        _translate_lines(given)
        return 0
    if not (given.input and given.output):
        raise InputError("To translate a file or a folder, give both --input and --output.")
    if not given.input.exists():
        raise InputError(f"{given.input} does not exist.")
    known = format_of(given.input)
    with _cleaning_up_on_sigterm():
        if given.input.is_dir() or given.update or given.existing or (known and known.kind != "text"):
            return _translate_files(given)
        refuse_other_formats(given.input)
        check_new(given.output)
        _translate_lines(given)
    return 0


@contextmanager
def _cleaning_up_on_sigterm() -> Iterator[None]:
    """By default the signal ends Python at once, and our hidden files would keep the user's text."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _translate_files(given: Namespace) -> int:
    check_files(given)
    export = find_export(given.model)
    translator = cache(lambda: _load(export))
    # An update may find nothing to translate, and then needs no model.
    described = Description.of(fetched(export / DESCRIPTION).parents[1]) if given.update else translator()
    languages = _languages(described, given)
    if not languages[1]:
        warn(
            "The model does not name its target language, so the output keeps the language and the plural "
            "forms of its input. To set them, give --target-lang."
        )

    def search(
        texts: list[str], contexts: list[str] | None = None, n_best: int = 1, memory: bool = True
    ) -> Iterable[Answer]:
        contexts = contexts or [""] * len(texts)
        options = {"beam": given.beam and max(given.beam, n_best), "n_best": n_best, "memory": memory}
        batches = (slice(start, start + given.batch_size) for start in range(0, len(texts), given.batch_size))
        answers = (
            one
            for rows in batches
            for one in translator().search(texts[rows], contexts=contexts[rows], **options)
        )
        return progress(answers, "Translating", "entries", len(texts))

    return translate_files(given, search, languages)


def _load(export: Place) -> Any:
    start_tensorflow()
    from reorder_tf.serving.translator import Translator

    return Translator.load(export)


def _languages(model: Any, given: Namespace) -> tuple[str, str]:
    source, target = model.languages
    return source, target_language(target, given.target_lang)


def _translate_lines(given: Namespace) -> None:
    export = find_export(given.model.absolute())
    options = {"beam": given.beam, "n_best": given.n_best}
    translated = (_from_job if given.input else _from_stream)(export, options, given)
    answers: Iterable[Answer] = (answer for _, answer in translated)
    if given.examples:
        from pipelines.commands.workdirs import examples_from  # It takes long to import.

        examples = examples_from(given.workdir, given.model)
        answers = ({**answer, "examples": examples(line)} for line, answer in translated)
    refused: list[int] = []
    lines = _lines(answers, given.json, refused)
    with closing(translated):  # The job's hidden folder goes at once, whatever happens.
        if given.input:
            with new_file(given.output) as partial, partial.open("wb") as file:
                file.writelines(f"{line}\n".encode() for line in lines)
        else:
            print_lines(lines, at_once=True)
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


def _from_stream(export: Place, options: dict[str, Any], given: Namespace) -> _Translated:
    translator = _load(export)
    _, language = _languages(translator, given)
    # We open a second stream, since Python cannot exit while a thread is blocked on sys.stdin's.
    stream = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    lines = plain_lines(decode_lines(stream, "standard input", given.encoding), "standard input")
    pairs = (
        pair
        for batch in _ready_batches(lines, given.batch_size)
        for pair in zip(batch, search_messages(translator.search, batch, language, **options), strict=True)
    )
    is_watched = sys.stdin.isatty() or sys.stdout.isatty()
    yield from pairs if is_watched else progress(pairs, "Translating", "lines")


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


def _from_job(export: Place, options: dict[str, Any], given: Namespace) -> _Translated:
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
        yield from zip(read_shards(lines), read_shards(answers), strict=True)


@contextmanager
def _scratch_beside(output: Path) -> Iterator[Path]:
    """A hidden folder beside the output, where Beam's workers can reach it."""
    with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=output.absolute().parent) as scratch:
        try:
            yield Path(scratch)
        finally:
            if isinstance(address := located(scratch), Address):
                address.delete()
