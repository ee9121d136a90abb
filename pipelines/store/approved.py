"""The user's corrections and glossary. A work directory keeps them in force until it is given others."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from pipelines.config.data import Files
from pipelines.config.run import Config
from pipelines.corpus.files import read_pairs
from pipelines.store.layout import TRAINED
from pipelines.store.records import read_record, write_record
from reorder_tf.errors import InputError
from reorder_tf.formats.pairs import why_unusable
from reorder_tf.graph.additions import TextPair
from reorder_tf.limits import MAX_TERM_WORDS
from reorder_tf.runtime.progress import say, warn
from reorder_tf.text import tokenize
from reorder_tf.text.scripts import is_unspaced

_RECORD = f"{TRAINED}/approved.json"


class Approved(BaseModel, frozen=True):
    corrections: list[list[TextPair]] = []  # One list for each --memory.
    glossary: list[TextPair] = []

    @classmethod
    def in_force(cls, config: Config) -> Self:
        """What `config` names, or else what the work directory had, or else what its parent has."""
        workdir, languages = config.home, config.languages
        stored = [
            home / _RECORD for home in (workdir, config.init_from) if home and (home / _RECORD).exists()
        ]
        approved = read_record(stored[0], cls) if stored else cls()
        if config.memory is not None:
            corrections = [_read(path, languages) for path in config.memory]
            approved = approved.model_copy(update={"corrections": corrections})
        elif approved.corrections:
            say(f"Keeping {sum(map(len, approved.corrections)):,} correction(s) of an earlier --memory.")
        if config.glossary is not None:
            glossary = [term for path in config.glossary for term in _read(path, languages, terms=True)]
            approved = approved.model_copy(update={"glossary": glossary})
        elif approved.glossary:
            say(f"Keeping {len(approved.glossary):,} term(s) of an earlier --glossary.")
        return approved

    def keep_in(self, workdir: Path) -> None:
        write_record(workdir / _RECORD, self)


def _read(path: Path, languages: tuple[str, str], terms: bool = False) -> list[TextPair]:
    pairs, skipped = [], []
    for pair in read_pairs(Files(pairs=path), languages):
        if pair.source.strip() and pair.target.strip():
            pairs.append((pair.source, pair.target))
            if terms and not is_unspaced(pair.source) and len(tokenize(pair.source)) > MAX_TERM_WORDS:
                raise InputError(
                    f"{path}, line {pair.line}: a term has at most {MAX_TERM_WORDS} words. "
                    "Give whole sentences with --memory."
                )
        elif pair.source.strip() or pair.target.strip():
            skipped.append(f"line {pair.line} ({why_unusable(pair.source) or 'one side is blank'})")
    if not pairs:
        raise InputError(f"{path} holds no pair with text on both sides.")
    if skipped:
        warn(f"{path}: skipped {_some(skipped)}.")
    return pairs


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")
