"""Reads words and universal tags from CoNLL-U."""

from pathlib import Path

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_line

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_lines

_FIELDS = DEFAULT_FIELDS[: DEFAULT_FIELDS.index("upos") + 1]


def read_treebank(path: Path, encoding: str = "utf-8") -> list[list[tuple[str, str]]]:
    """Each sentence of the CoNLL-U file at `path`, in `encoding`, as a list of (word, universal tag)."""
    sentences: list[list[tuple[str, str]]] = [[]]
    for number, line in enumerate(read_lines(Path(path), encoding), 1):
        if not line.strip():
            sentences.append([])
        elif not line.startswith("#"):
            try:
                token = parse_line(line, _FIELDS)
                # A range stands for words that follow it, and a decimal for a word that is not there.
                if isinstance(token["id"], int) and token["upos"] != "_":
                    sentences[-1].append((token["form"].replace(" ", "\u00a0"), token["upos"]))
            except (ParseException, KeyError, ValueError) as error:
                raise InputError(
                    f"{path}, line {number}: expected CoNLL-U, with tabs between ID, FORM, LEMMA and UPOS."
                ) from error
    if not any(sentences):
        raise InputError(f"{path} holds no words with a UPOS tag.")
    return [sentence for sentence in sentences if sentence]
