"""The align stage: links from our aligner, or the user's own."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

from pipelines.artifacts import Alignment, Corpus, Entries, Facts, Vectors
from pipelines.runner import Component, Context
from reorder_tf.align.aligner import write_aligner
from reorder_tf.align.links import LinkFile, Links, parse_links
from reorder_tf.data.shards import write_shards
from reorder_tf.formats.lines import zip_lines
from reorder_tf.settings import AlignSettings


@dataclass(frozen=True)
class Align(Component[Alignment]):
    stage, output = "align", Alignment

    corpus: Corpus
    settings: AlignSettings
    vectors: Vectors | None = None  # With similarities.
    entries: Entries | None = None  # Those of a dictionary.

    def build(self, into: Path, context: Context) -> Facts:
        from beam_jobs.launch import run_job
        from beam_jobs.prepare import AlignPairs

        train, aligner, links = self.corpus.train, into / "aligner", into / "links"
        sample = ((row.source, row.target) for row in self.corpus.sample(self.settings.sample))
        entries = self.entries.sample(self.settings.sample) if self.entries else []
        write_aligner(sample, self.settings.method, aligner, entries)
        job = AlignPairs(train, aligner, links, self.vectors.shards if self.vectors else None)
        run_job("Aligning", job, train, links, context.beam_options)
        return {}


@dataclass(frozen=True)
class ImportLinks(Component[Alignment]):
    """The file has a line for every pair that was read. Its links serve as both `bi` and `bg`."""

    stage, output = "align", Alignment

    corpus: Corpus
    file: Path

    def build(self, into: Path, context: Context) -> Facts:
        write_shards(into / "links", ({"bi": links, "bg": links} for links in self._training_links()))
        return {}

    def _training_links(self) -> Iterator[Links]:
        read = self.corpus.facts["pairs"]["read"]
        # A wrong length explains any link that is out of range, so it is checked first.
        for _ in zip_lines((self.file, LinkFile(self.file)), ("the corpus", repeat("pair", read))):
            pass
        file, rows = LinkFile(self.file), self.corpus.sentences()
        row = next(rows, None)
        for number, line in enumerate(file):
            if row and row.number == number:
                yield parse_links(line, file.where(number + 1), len(row.source), len(row.target))[1]
                row = next(rows, None)
