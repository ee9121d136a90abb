"""The model card that goes out with each version."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import reorder_tf
from pipelines.artifacts import SPLIT_NAMES
from pipelines.config.run import Config
from pipelines.reports.pretrained import pretrained_line, pretrained_notice
from pipelines.reports.verdict import comparisons, reader_lines, spans_line, verdict
from reorder_tf.evaluation.scores import METRICS

_EXPECTATION = "Expect scores like these only on text like theirs."
_NAMES_OR_FOLDERS = {"encoder", "pretrained"}


def model_card(summary: Mapping[str, Any]) -> str:
    """The card of an export that was evaluated, in Markdown."""
    config = Config.model_validate(summary["config"])
    sections = {"Data": _data(summary), "Scores": _scores(summary), "Settings": _settings(config)}
    lines = [f"# Translation model {summary['name']}", "", *_origin(summary)]
    for heading, body in sections.items():
        lines += ["", f"## {heading}", "", *body]
    return "\n".join([*lines, ""])


def updated_card(card: Path, memory: Mapping[str, Any], config: Config) -> str:
    """Rewrites a served version's `card`, for an export of the same networks with another `memory`."""
    text = card.read_text(encoding="utf-8") if card.exists() else ""
    text = text.partition("\n## Settings\n")[0]
    above, heading, scores = text.partition("\n## Scores\n")
    lines = [above.partition(_EXPECTATION)[0] + _EXPECTATION, *_contents(memory)]
    lines += ["\nIts corrections have changed since the scores below were measured.", heading + scores]
    return "\n".join([*lines, "## Settings", "", *_settings(config), ""])


def _origin(summary: Mapping[str, Any]) -> Iterator[str]:
    members = [
        f"`{model['model']['variant']}` ({model['parameters']:,} parameters, "
        f"seed {model['seed']}, {len(model['history'])} epochs)"
        for model in summary["models"]
    ]
    yield f"Made by reorder-tf {reorder_tf.__version__} from {' and '.join(members)}."
    if parent := summary.get("parent"):
        yield f"Fine-tuned from this model of an earlier run:\n\n    {parent}"
    yield from (*pretrained_notice(summary), "", verdict(summary))


def _data(summary: Mapping[str, Any]) -> Iterator[str]:
    pairs = summary["pairs"]
    replayed = f", {pairs['replayed']:,} of them replayed from its parent" if pairs.get("replayed") else ""
    yield f"{pairs['read']:,} pairs were read, and {pairs['train']:,} trained on{replayed}."
    yield _EXPECTATION
    yield from _contents(summary["memory"])


def _contents(memory: Mapping[str, Any]) -> Iterator[str]:
    if memory["near_matches"]:
        yield (
            "\n**This export holds readable text**, since `near_matches` is on: anyone with these files "
            f"can read its {memory['pairs']:,} training pairs, and any corrections."
        )
    elif memory["pairs"]:
        yield (
            f"\nThis export holds its training text, encrypted: none of its {memory['pairs']:,} pairs "
            "can be read from the files, but whoever guesses a source gets its translation. "
            "`--set remember=false` leaves them out."
        )
    if memory["corrections"] or memory["terms"]:
        yield f"\nIt holds {memory['corrections']:,} correction(s) and {memory['terms']:,} glossary term(s)."
    if memory.get("headwords"):
        yield f"\nIt holds an encrypted dictionary of {memory['headwords']:,} word(s), also used in scoring."


def _scores(summary: Mapping[str, Any]) -> Iterator[str]:
    rows = [(SPLIT_NAMES[split], scores) for split, scores in summary["scores"].items()]
    rows += [(f"Test, {name}", scores) for name, scores in comparisons(summary)]
    yield f"| | {' | '.join(METRICS.values())} |"
    yield "| --- " * (1 + len(METRICS)) + "|"
    for name, scores in rows:
        cells = (f"{scores[metric]:.1f}" if metric in scores else "" for metric in METRICS)
        yield f"| {name} | {' | '.join(cells)} |"
    pairs = summary["pairs"]
    yield f"\nDev has {pairs['dev']:,} pairs, and test {pairs['test']:,}. {spans_line(summary)}".rstrip()
    yield from filter(None, [pretrained_line(summary)])
    yield from ("", *reader_lines(summary))
    yield "\nsacreBLEU signatures:\n"
    yield from (f"- {label}: `{rows[0][1]['signatures'][name]}`" for name, label in METRICS.items())


def _settings(config: Config) -> list[str]:
    """Others read the card, so of each file or folder it gives only the name."""
    settings = config.model_dump(exclude_none=True, exclude={"workdir", "export_dir", "init_from"})
    for key in settings.keys() & _NAMES_OR_FOLDERS:
        settings[key] = Path(settings[key])
    text = json.dumps(settings, indent=1, ensure_ascii=False, default=lambda path: path.name)
    return [f"    {line}" for line in text.split("\n")]  # Indented, so that no name is read as markup.
