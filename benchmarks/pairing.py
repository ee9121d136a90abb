"""How well `reorder-tf pair` recovers a corpus that was made into two documents which do not match."""

import argparse
import io
import random
import statistics
import tempfile
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from itertools import islice
from pathlib import Path

import regex

from pipelines import cli
from pipelines.corpus.documents import read_documents
from reorder_tf.formats.documents.pieces import ENDS_SENTENCE
from reorder_tf.formats.lines import read_lines

Pair = tuple[str, str]
Bead = list[list[str]]  # Each side's sentences.
_WIDTH, _PARAGRAPH = 72, 5


def damaged(pairs: Sequence[Pair], share: float, draw: random.Random) -> list[Bead]:
    """On one side or the other, `share` of the sentences are dropped or merged with the next."""
    beads, rest = [], iter(pairs)
    for pair in rest:
        bead, side = [[pair[0]], [pair[1]]], draw.randrange(2)
        if (chance := draw.random()) < share / 2:
            bead[side] = []
        elif chance < share and (following := next(rest, None)):
            bead[1 - side].append(following[1 - side])
            # Without its full stop, or splitting sentences would undo the merge.
            bead[side] = [regex.sub(r"[\p{P}\s]+$", "", pair[side]) + " " + following[side]]
        beads.append(bead)
    return beads


def as_lines(beads: Sequence[Bead], side: int) -> str:
    return "".join(f"{sentence}\n" for bead in beads for sentence in bead[side])


def as_prose(beads: Sequence[Bead], side: int) -> str:
    """Hard-wrapped paragraphs. Each side breaks them at its own places, which so tell nothing."""
    draw, text = random.Random(side), ""
    for sentence in as_lines(beads, side).split("\n"):
        text += sentence + (" " if ENDS_SENTENCE.search(sentence) and draw.randrange(_PARAGRAPH) else "\n")
    return "\n\n".join(textwrap.fill(part, _WIDTH, break_on_hyphens=False) for part in text.split("\n"))


def ours(paths: tuple[Path, Path], flags: Sequence[str] = ()) -> list[Pair]:
    out = io.TextIOWrapper(io.BytesIO())
    with redirect_stdout(out), redirect_stderr(io.StringIO()):
        cli.main(["pair", *map(str, paths), *flags])
    out.seek(0)
    return [(row[0], row[1]) for line in out.buffer if (row := line.decode().split("\t"))]


def gale_church(paths: tuple[Path, Path]) -> list[Pair]:
    """NLTK's, on our sentences. The target's lengths are scaled to the source's, as its defaults assume."""
    from nltk.translate.gale_church import align_blocks

    sides = [document.texts for document in read_documents(paths, ("", ""), "utf-8")]
    ratio = statistics.mean(map(len, sides[0])) / statistics.mean(map(len, sides[1]))
    beads: list[tuple[set[int], set[int]]] = []
    for i, j in sorted(align_blocks(list(map(len, sides[0])), [len(text) * ratio for text in sides[1]])):
        if not beads or not (i in beads[-1][0] or j in beads[-1][1]):
            beads.append((set(), set()))
        beads[-1][0].add(i)
        beads[-1][1].add(j)
    return [
        (" ".join(sides[0][i] for i in sorted(rows)), " ".join(sides[1][j] for j in sorted(columns)))
        for rows, columns in beads
    ]


def count_right(found: Sequence[Pair], gold: Sequence[Pair]) -> tuple[int, int]:
    """The pairs that are true to the letter, and all pairs. A true pair in consecutive parts counts once."""
    found, wanted = list(map(_unspaced, found)), Counter(map(_unspaced, gold))
    right = total = place = 0
    while place < len(found):
        for size in range(1, 6):
            source, target = map("".join, zip(*found[place : place + size], strict=True))
            if wanted[source, target]:
                wanted[source, target] -= 1
                right, place = right + 1, place + size - 1
                break
        total, place = total + 1, place + 1
    return right, total


def _unspaced(pair: Pair) -> Pair:
    source, target = (regex.sub(r"[\s\p{Cc}-]", "", text) for text in pair)
    return source, target


def measure(documents: Sequence[Sequence[Bead]], layout: Callable, aligner: Callable) -> str:
    """Each document is aligned alone."""
    right = printed = true = 0
    started = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "source.txt"), Path(folder, "target.txt")
        for beads in documents:
            for side, path in enumerate(paths):
                path.write_text(layout(beads, side), encoding="utf-8")
            gold = [(" ".join(source), " ".join(target)) for source, target in beads if source and target]
            found, total = count_right(aligner(paths), gold)
            right, printed, true = right + found, printed + total, true + len(gold)
    return (
        f"precision {right / max(printed, 1):.3f}  recall {right / true:.3f}  "
        f"F1 {2 * right / (printed + true):.3f}  {time.process_time() - started:.1f} CPU s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="sentences, one a line")
    parser.add_argument("target", type=Path, help="their translations")
    parser.add_argument("--skip", type=int, default=0, help="lines to pass over")
    parser.add_argument("--lines", type=int, default=1000, help="lines to take")
    parser.add_argument("--size", type=int, help="lines in a document (default: all)")
    parser.add_argument("--damage", type=float, default=0.1, help="the share that is merged or dropped")
    parser.add_argument("--prose", action="store_true", help="wrapped paragraphs, not a sentence a line")
    parser.add_argument("--race", action="store_true", help="also run Gale-Church, which needs nltk")
    parser.add_argument("--encoder", help="as for `reorder-tf pair`")
    parser.add_argument("--dictionary", help="likewise")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    rows = zip(read_lines(given.source), read_lines(given.target), strict=True)
    pairs = [pair for pair in islice(rows, given.skip, given.skip + given.lines) if all(map(str.strip, pair))]
    size, draw = given.size or len(pairs), random.Random(given.seed)
    documents = [damaged(pairs[at : at + size], given.damage, draw) for at in range(0, len(pairs), size)]
    flags = [f"--{name}={value}" for name in ("encoder", "dictionary") if (value := getattr(given, name))]
    aligners: dict[str, Callable] = {"pair": partial(ours, flags=flags)} | (
        {"Gale-Church": gale_church} if given.race else {}
    )
    for name, aligner in aligners.items():
        print(f"{name:12} {measure(documents, as_prose if given.prose else as_lines, aligner)}", flush=True)


if __name__ == "__main__":
    main()
