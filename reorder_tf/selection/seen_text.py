"""Which source words and sentences a model has seen, in a form that an export may hold."""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from reorder_tf.lexicon.spelling import Spelling, letter_grams
from reorder_tf.runtime.storage import read_arrays, write_arrays
from reorder_tf.text.known_words import are_capitals_names
from reorder_tf.text.rule_table import with_todays_spans
from reorder_tf.text.rules import Splitter, TextRules, bare
from reorder_tf.text.sentences import sentence_rewrites

FORMAT = 1
SEEN_TEXT = "assets.extra/seen_text.npz"
NO_WORD = ""  # The token of a sign, a number or a protected span.


class TokenReader(Splitter):
    """Cuts text as an export does. A word's `token` is its normalised form, or else `NO_WORD`."""

    def __init__(self, rules: TextRules) -> None:
        super().__init__(with_todays_spans(rules))
        self.token = lru_cache(1 << 18)(self._token)

    def tokens(self, words: Iterable[str]) -> list[str]:
        """The tokens of the words that need translating."""
        return list(filter(None, map(self.token, words)))

    def _token(self, word: str) -> str:
        return self.normalize(word) if any(map(str.isalpha, word)) and not self.is_copied(word) else NO_WORD


class SeenHeader(BaseModel):
    """The part of the file that is not hashed."""

    rules: TextRules
    capitals_are_names: bool
    salt: str = Field(default_factory=lambda: secrets.token_hex(16))

    def hash(self, *tokens: str) -> int:
        """A salted hash of a word, or of a sentence's words."""
        return int.from_bytes(blake2b(" ".join([self.salt, *tokens]).encode(), digest_size=8).digest())


@dataclass(frozen=True)
class _HashedSet:
    """A set of texts, of which only the hashes are known."""

    header: SeenHeader
    hashes: set[int]

    def __contains__(self, text: object) -> bool:
        return self.header.hash(str(text)) in self.hashes


@dataclass(frozen=True)
class SeenText:
    """Salted hashes of words and sentences. Phrases have none, since they could be chained into text."""

    header: SeenHeader
    words: dict[int, int]  # For each word's hash, the number of sentences that hold it.
    spellings: set[int]  # The letter 4-grams of those words.
    sentences: set[int]  # Those that have a translation.

    @classmethod
    def of(cls, rules: TextRules, trained: Iterable[str], translated: Iterable[str]) -> Self:
        """Counts the words of the `trained` sources, and notes which sources are already `translated`."""
        reader = TokenReader(rules)
        counted, uses, capitals = set[int](), Counter[str](), Counter[bool]()
        for words in map(reader.words, trained):
            if (sentence := hash(tokens := tuple(reader.tokens(words)))) not in counted:
                counted.add(sentence)
                uses.update(set(tokens))
                capitals.update(bare(word)[0].isupper() for word in list(filter(reader.token, words))[1:])
        # The corpus's rules for sentence ends list some of its words, so the general ones are stored.
        general = rules.model_copy(update={"cuts": sentence_rewrites()})
        header = SeenHeader(rules=general, capitals_are_names=are_capitals_names(capitals))
        # Even a hash confirms a guess, so a word that one sentence alone shows is left out.
        repeated = [token for token, count in uses.items() if count > 1]
        return cls(
            header,
            {header.hash(token): uses[token] for token in repeated},
            set(map(header.hash, set(letter_grams(repeated)))),
            {header.hash(*reader.tokens(reader.words(source))) for source in translated},
        )

    @cached_property
    def reader(self) -> TokenReader:
        """Cuts new text into the tokens that the other methods take."""
        return TokenReader(self.header.rules)

    def uses(self, token: str) -> int:
        """How many training sentences hold the token. It is 0 also if only one does."""
        return self.words.get(self.header.hash(token), 0)

    @property
    def spelling(self) -> Spelling:
        """How the known words are spelt."""
        return Spelling(_HashedSet(self.header, self.spellings))

    def is_translated(self, tokens: Sequence[str]) -> bool:
        """Whether a sentence of just these words has a translation."""
        return self.header.hash(*tokens) in self.sentences

    def save(self, export: Path) -> None:
        """Writes one file into `export`. Hashes are sorted, so that their order gives nothing away."""
        parts: dict[str, Iterable] = {
            "words": self.words.items(),
            "spellings": self.spellings,
            "sentences": self.sentences,
        }
        arrays = {name: np.array(sorted(hashes), np.uint64) for name, hashes in parts.items()}
        write_arrays(export / SEEN_TEXT, FORMAT, self.header.model_dump(), arrays)

    @classmethod
    def load(cls, export: Path) -> Self:
        """Reads what `save` wrote."""
        with read_arrays(export / SEEN_TEXT, FORMAT) as (header, arrays):
            words, spellings, sentences = (
                arrays[name].tolist() for name in ("words", "spellings", "sentences")
            )
            return cls(SeenHeader.model_validate(header), dict(words), set(spellings), set(sentences))
