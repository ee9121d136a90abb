"""How each side's words change their endings. lexicon/stems.py learns this, and a model stores it."""

from pydantic import BaseModel, ConfigDict

Change = tuple[str, str]  # An ending, which may be empty, and one that takes its place.
SHORTEST_STEM = 3


class Inflections(BaseModel):
    """Source words are normalised tokens, and target words are in lower case."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    source_changes: tuple[Change, ...] = ()  # The commonest first.
    look_alikes: tuple[tuple[str, str], ...] = ()  # A word and a seeming form of it, as "new" and "news".
    target_endings: tuple[str, ...] = ()  # Those that give way to others.

    def forms(self, token: str) -> list[str]:
        """The inflected forms that a source word may have."""
        forms = (
            token.removesuffix(old) + new
            for old, new in self.source_changes
            if token.endswith(old) and len(token) - len(old) >= SHORTEST_STEM
        )
        return [form for form in forms if (token, form) not in self.look_alikes]

    def stem(self, term: str) -> str:
        """What every form of a target term holds. Only its last word changes."""
        last = term.lower().rpartition(" ")[2]
        lost = [
            len(ending)
            for ending in self.target_endings
            if last.endswith(ending) and len(last) - len(ending) > SHORTEST_STEM
        ]
        return term[: len(term) - max(lost, default=0)]


def folded(text: str) -> str:
    """As a stem is looked for: letter by letter, in one case, and with one kind of space."""
    return "".join(" " if letter.isspace() else letter.upper()[0].lower()[0] for letter in text)
