"""What an export loses or corrupts on a corpus's test set, and whether it knows when it is wrong.

The memory is off. DIRECTORY holds train.SOURCE, test.SOURCE and test.TARGET.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Formatter
from typing import Any

import numpy as np

from reorder_tf import Translator
from reorder_tf.evaluation.scores import sentence_chrf
from reorder_tf.formats.lines import read_lines

# Written apart from the product's own patterns, so that a gap in those shows here.
_SYNTAX = re.compile(
    r"%(?:\d+\$|\(\w+\))?[-+#0]*\d*(?:\.\d+)?(?:ll)?[sdifr@]|\$?\{\{?[^{}]*\}\}?|</?\w[^<>]*>|&#?\w+;"
)
_FOREIGN_SYNTAX = (
    *("%1$s", "%2$d", "%.2f", "%@", "%lld", "{0}", "{0:>8}", "{{user.name}}", "{{ total }}", "${HOME}"),
    *("&nbsp;", "&#8212;", '<x id="7"/>', "<em>{}</em>", '<g id="1"><u>{}</u></g>'),
)
_WORD = re.compile(r"[^\W\d_]\w+")
_SYLLABLES = [onset + vowel for onset in ("b", "dr", "k", "l", "m", "qu", "t", "v", "z") for vowel in "aeiou"]
_AUXILIARY = re.compile(r"\b(is|are|was|were|can|will|has|have|could|should|must|may|does|do)\b(?! not)")


def share(name: str, passed: Sequence[bool]) -> None:
    print(f"{name}: {sum(passed):,} of {len(passed):,}" + (f" ({np.mean(passed):.1%})" if passed else ""))


def nesting(text: str) -> Counter[tuple[str, ...]]:
    """Each tag, with the tags that are open around it."""
    found: Counter[tuple[str, ...]] = Counter()
    open_tags: list[str] = []
    for tag in re.findall(r"</?\w[^<>]*>", text):
        found[(*open_tags, tag)] += 1
        if tag.startswith("</"):
            open_tags = open_tags[:-1]
        elif not tag.endswith("/>"):
            open_tags.append(tag)
    return found


def formats(text: str, source: str) -> tuple[bool, bool]:
    """Whether Python fills `text` by `%`, and by `format`, with the arguments that `source` asks for."""
    named = dict.fromkeys(re.findall(r"%\((\w+)\)", source), 1)
    outcomes = []
    for attempt in (
        lambda: text % (named or (1,) * len(re.findall("%[^%]", source.replace("%%", "")))),
        lambda: list(Formatter().parse(text)),
    ):
        try:
            outcomes.append(attempt() is not None)
        except (ValueError, TypeError, KeyError):
            outcomes.append(False)
    return outcomes[0], outcomes[1]


def report_syntax(name: str, sources: Sequence[str], outputs: Sequence[str]) -> None:
    pairs = list(zip(sources, outputs, strict=True))
    marked = [(source, output) for source, output in pairs if _SYNTAX.search(source + " " + output)]
    share(
        f"{name}, syntax intact",
        [Counter(_SYNTAX.findall(a)) == Counter(_SYNTAX.findall(b)) for a, b in marked],
    )
    share(f"{name}, formats", [all(map(bool.__le__, formats(a, a), formats(b, a))) for a, b in marked])
    share(f"{name}, nested alike", [nesting(a) == nesting(b) for a, b in marked if "<" in a + b])


def with_insertions(sources: Sequence[str], forms: Sequence[str], draw: random.Random) -> Iterator[str]:
    """Puts each form in the place of a plain word, or around it if the form holds `{}`."""
    for source, form in zip(sources, forms, strict=True):
        words = source.split(" ")
        plain = [at for at, word in enumerate(words) if word.isalpha() and "<" not in source] or [len(words)]
        at = draw.choice(plain)
        words[at : at + 1] = [form.replace("{}", "".join(words[at : at + 1]))]
        yield " ".join(words)


def report_names(translator: Translator, sources: Sequence[str], draw: random.Random) -> None:
    names = ["".join(draw.choices(_SYLLABLES, k=3)).title() + draw.choice(("", "x", "n")) for _ in sources]
    outputs = translator.translate(list(with_insertions(sources, names, draw)), memory=False)
    share("Made-up names kept", [name in output for name, output in zip(names, outputs, strict=True)])


def report_unseen(training: Sequence[str], rows: Sequence[tuple[str, str, str]]) -> None:
    seen = {word.lower() for line in training for word in _WORD.findall(line)}
    kept = [
        word in output
        for source, reference, output in rows
        for word in _WORD.findall(_SYNTAX.sub(" ", source))
        if word.lower() not in seen and word in _WORD.findall(reference)
    ]
    share("Unseen words that the reference keeps, kept", kept)


def report_confidence(answers: Sequence[dict[str, Any]], references: Sequence[str]) -> None:
    outputs = [answer["translation"] for answer in answers]
    chrf = sentence_chrf(outputs, references)
    for name in ("score", "confidence"):
        print(
            f"Correlation of {name} with chrF: {np.corrcoef([row[name] for row in answers], chrf)[0, 1]:.3f}"
        )
    confidence = np.array([answer["confidence"] for answer in answers])
    fifths = np.array_split(confidence.argsort(), 5)
    print(
        "Confidence minus chrF, by fifth:", *(f"{(confidence - chrf)[fifth].mean():+.3f}" for fifth in fifths)
    )
    right = (output == reference for output, reference in zip(outputs, references, strict=True))
    share(
        "Exactly right, with a warning",
        [bool(row["warnings"]) for row, ok in zip(answers, right, strict=True) if ok],
    )


def report_negations(translator: Translator, sources: Sequence[str], negation: str) -> None:
    """Negates English sentences by rule, and finds the translations that have no negation."""
    plain = [source for source in sources if not re.search(r"(?i)\b(not?|never|cannot)\b|n't", source)]
    negated = [
        _AUXILIARY.sub(r"\1 not", source, 1)
        if _AUXILIARY.search(source)
        else f"{opening} {source[0].lower()}{source[1:]}"
        for source in plain
        for opening in (("",) if _AUXILIARY.search(source) else ("Do not", "Never"))
    ]
    answers = translator.search(negated, memory=False)
    dropped = [answer for answer in answers if not re.search(negation, answer["translation"])]
    print(f"Negations dropped: {len(dropped):,} of {len(answers):,}")
    share("Of those, with a warning", [bool(answer["warnings"]) for answer in dropped])
    share(
        "Of those, with a warning that names it",
        [bool(re.search(r"word: [^;]*\b(not|Never)\b", row["warnings"])) for row in dropped],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("source")
    parser.add_argument("target")
    parser.add_argument("--split", default="test")
    parser.add_argument("--negation", help="a pattern for the target's negations, if the source is English")
    given = parser.parse_args()
    names = f"train.{given.source}", f"{given.split}.{given.source}", f"{given.split}.{given.target}"
    training, sources, references = (list(read_lines(given.directory / name)) for name in names)
    translator, draw = Translator.load(given.model), random.Random(0)

    answers = translator.search(sources, memory=False)
    outputs = [answer["translation"] for answer in answers]
    report_syntax("As given", sources, outputs)
    changed = list(with_insertions(sources, draw.choices(_FOREIGN_SYNTAX, k=len(sources)), draw))
    report_syntax("With other syntaxes", changed, translator.translate(changed, memory=False))
    report_unseen(training, list(zip(sources, references, outputs, strict=True)))
    report_names(translator, sources, draw)
    if "confidence" in answers[0]:
        report_confidence(answers, references)
    if given.negation and "warnings" in answers[0]:
        report_negations(translator, sources, given.negation)


if __name__ == "__main__":
    main()
