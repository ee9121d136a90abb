"""Tells a person what a lexicon holds, and where each part of it comes from."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

import regex

from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.lexicon.word_table import SIDES

_SIDE_NAMES = "source", "target"
_ORIGINS = {"table": "from the table", "named": "as named", "learnt": "learnt from the pairs"}
_SHOWN_GLOSSES, _WIDTH = 3, 100
_HOW_TO_NAME = "name the negators with --negators, as in --negators not never -n't"


def negators_line(lexicon: Lexicon) -> str:
    """Both sides' negators in one sentence. It shows no other word of the corpus."""
    if not lexicon.checks_negation:
        return f"Negation is unchecked: {_why_unchecked(lexicon)}"
    parts = []
    for name, language, negators in zip(_SIDE_NAMES, lexicon.languages, lexicon.negators, strict=True):
        if negators.origin == "table":
            parts.append(f"the {name}'s are those listed for {language}")
        elif negators.entries:
            parts.append(f"the {name}'s, {_ORIGINS[negators.origin]}, are {_shown(negators.entries)}")
        else:
            parts.append(f"the {name}'s are unknown")
    return f"Negators: {'; '.join(parts)}."


def negation_warnings(lexicon: Lexicon, named: Sequence[str]) -> Iterator[str]:
    """What the user should know before trusting the check. `named` are the entries of --negators."""
    taken = {entry for side in lexicon.negators for entry in (*side.entries, *side.exceptions)}
    if absent := [entry for entry in named if entry.removeprefix("!") not in taken]:
        yield f"--negators: no training pair holds {_shown(absent)}, so that has no effect."
    if not lexicon.checks_negation:
        yield negators_line(lexicon)
    elif not lexicon.negators[1].entries:
        yield (
            "The pairs show too few negations to learn the target's negators, so the translation of every "
            f"negated sentence will carry a warning. To avoid that, {_HOW_TO_NAME}."
        )


def report(lexicon: Lexicon) -> str:
    """The whole lexicon as plain text."""
    sections = {
        "Negators": _negators(lexicon),
        "Letters": _letters(lexicon),
        "Endings": _endings(lexicon),
        **{f"Words of the {_SIDE_NAMES[side]}": _words(lexicon, side) for side in SIDES},
    }
    return "\n".join(
        f"# {title}\n\n" + "".join(f"{line}\n" for line in lines) for title, lines in sections.items()
    )


def _why_unchecked(lexicon: Lexicon) -> str:
    if not any(side.entries for side in lexicon.negators):
        return (
            "the negators of neither language are known. If one is widely written, give its code with "
            f"--source-lang or --target-lang. Otherwise {_HOW_TO_NAME}."
        )
    return f"the pairs show too few negations to learn the source's negators. Please {_HOW_TO_NAME}."


def _negators(lexicon: Lexicon) -> Iterator[str]:
    if not lexicon.checks_negation:
        yield from (textwrap.fill(negators_line(lexicon), _WIDTH), "")
    for side, negators in enumerate(lexicon.negators):
        if negators.entries:
            counts = f"{lexicon.negated[side]:,} sentences have one, {lexicon.answered[side]:,} on both sides"
            yield f"Of the {_SIDE_NAMES[side]}, {_ORIGINS[negators.origin]}. {counts}."
            lists = {
                "negators": negators.entries,
                "implicit": negators.implicit,
                "except": negators.exceptions,
            }
            yield from (_wrapped(f"{name}: {_shown(entries)}") for name, entries in lists.items() if entries)
            yield ""
    yield "To overrule them, give --negators to `run` or `export`. A word with ! before it is no negator."


def _letters(lexicon: Lexicon) -> Iterator[str]:
    for name, letters in zip(_SIDE_NAMES, lexicon.letters, strict=True):
        yield f"Signs that are letters in the {name}: {' '.join(letters) or 'none'}"
    yield "\nTo overrule them, give --letters to `run`, which then trains anew."


def _endings(lexicon: Lexicon) -> Iterator[str]:
    inflections = lexicon.inflections
    changes = (f"-{old} to -{new}" if old else f"-{new}" for old, new in inflections.source_changes)
    yield "Learnt from the pairs. A glossary's term is also found, and written, with these endings."
    yield _wrapped(f"source: {', '.join(changes) or 'none'}")
    yield _wrapped(f"target: {', '.join(f'-{ending}' for ending in inflections.target_endings) or 'none'}")


def _words(lexicon: Lexicon, side: int) -> Iterator[str]:
    table = lexicon.words
    yield "Learnt from the pairs: each word, its uses, and its commonest translations."
    yield "To overrule a translation, give --glossary or --dictionary to `run` or `export`.\n"
    for token, uses in sorted(table.uses[side].items(), key=lambda item: (-item[1], item[0])):
        glosses = (f"{word} {share:.0%}" for word, share in table.glosses(token, side)[:_SHOWN_GLOSSES])
        yield f"{table.written[side][token]}\t{uses}\t{', '.join(glosses)}".rstrip()


def _shown(entries: Iterable[str]) -> str:
    """Cherokee is written in the letters that Unicode calls capitals."""
    return regex.sub(r"\p{Cherokee}+", lambda letters: letters[0].upper(), " ".join(entries))


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
