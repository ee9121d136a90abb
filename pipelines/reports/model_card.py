"""The model card that goes out with each version."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import reorder_tf
from pipelines.artifacts import SPLIT_NAMES
from pipelines.reports.encoder import encoder_line, encoder_notice
from pipelines.reports.verdict import comparisons, reader_lines, spans_line, verdict
from reorder_tf.evaluation.scores import METRICS


def model_card(summary: Mapping[str, Any]) -> str:
    sections = {"Data": _data(summary), "Scores": _scores(summary), "Settings": _settings(summary)}
    lines = [f"# Translation model {summary['name']}", "", *_origin(summary)]
    for heading, body in sections.items():
        lines += ["", f"## {heading}", "", *body]
    return "\n".join([*lines, ""])


def _origin(summary: Mapping[str, Any]) -> Iterator[str]:
    members = [
        f"`{model['model']['variant']}` ({model['parameters']:,} parameters, "
        f"seed {model['seed']}, {len(model['history'])} epochs)"
        for model in summary["models"]
    ]
    yield f"Made by reorder-tf {reorder_tf.__version__} from {' and '.join(members)}."
    if parent := summary.get("parent"):
        yield f"Fine-tuned from this model of the work directory under `init_from` below:\n\n    {parent}"
    yield from (*encoder_notice(summary), "", verdict(summary))


def _data(summary: Mapping[str, Any]) -> Iterator[str]:
    pairs, memory = summary["pairs"], summary["memory"]
    replayed = f", {pairs['replayed']:,} of them replayed from its parent" if pairs.get("replayed") else ""
    yield f"{pairs['read']:,} pairs were read, and {pairs['train']:,} trained on{replayed}."
    yield "Expect scores like these only on text like theirs."
    if memory["near_matches"]:
        yield (
            "\n**This export holds readable text**, since `near_matches` is on: anyone with these files "
            f"can read its {memory['pairs']:,} training pairs, and any corrections."
        )
    elif memory["pairs"]:
        yield (
            f"\nThis export holds its training text, sealed: none of its {memory['pairs']:,} pairs "
            "can be read from the files, but whoever guesses a source gets its translation. "
            "`--set remember=false` leaves them out."
        )
    if memory["corrections"] or memory["terms"]:
        yield f"\nIt holds {memory['corrections']:,} correction(s) and {memory['terms']:,} glossary term(s)."
    if memory.get("headwords"):
        yield f"\nIt holds a sealed dictionary of {memory['headwords']:,} word(s), also used in scoring."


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
    yield from filter(None, [encoder_line(summary)])
    yield from ("", *reader_lines(summary))
    yield "\nsacreBLEU signatures:\n"
    yield from (f"- {label}: `{rows[0][1]['signatures'][name]}`" for name, label in METRICS.items())


def _settings(summary: Mapping[str, Any]) -> list[str]:
    # Indented, so that no file name can be read as markup.
    return [f"    {line}" for line in json.dumps(summary["config"], indent=1, ensure_ascii=False).split("\n")]
