"""Brings what earlier releases stored up to date. Each table maps format n to what turns it into n + 1."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from reorder_tf.limits import DRAFT_CONFIDENCE
from reorder_tf.runtime.storage import Record, Stored, as_record

# What format 1 did without saying.
_UNSAID_RULES = {
    **dict.fromkeys(("protected", "syntax", "decimal", "group"), ""),
    **{"lower": (), "upper": (), "digits": "0123456789", "space": " "},
}


def text_rules(stored: Record) -> Record:
    """One side's rules, of any format. They are stored within other files, and have no number."""
    # No model learns from how sentences are split, so today's `cuts` can take the place of `sentences`.
    return _UNSAID_RULES | {name: value for name, value in as_record(stored).items() if name != "sentences"}


def _without_lexicon(codec: Record) -> Record:
    """Format 1 learnt no words and no piece table. Its subwords have no tags, which `Subwords` can see."""
    rules = {side: text_rules(codec[side]) for side in ("source", "target")}
    return {"marks_capitals": False, "known": None, "table": None, **codec, **rules}


def _with_loss_scale(checkpoint: Stored) -> Stored:
    """Format 1 had a fixed scale. The dynamic one comes last in the state."""
    header, arrays = checkpoint
    return header, {**arrays, f"state{len(arrays) - header['best']}": np.array((2**15, 0), np.float32)}


def _chosen_by_chrf(checkpoint: Stored) -> Stored:
    """Format 2 chose by BLEU, so the next epoch sets the mark, unless the score was perfect."""
    header, arrays = checkpoint
    position = dict(header["position"])
    position["best_chrf"] = 100.0 if position.pop("best_bleu") > 99.99 else -1.0
    return {**header, "position": position}, arrays


def _unfiltered(training: Record) -> Record:
    """Format 1 kept every pair."""
    recipe = training["recipe"]
    return {**training, "recipe": {**recipe, "resolved": {**recipe["resolved"], "filter": False}}}


def signatures(stored: Mapping[str, Any]) -> dict[str, Any]:
    """An export of format 1 has no memory, and so no signature without it."""
    return {"search_without_memory": stored["search"], **stored}


def as_draft(answer: Record) -> Record:
    """For a caller who asks by context. An export of format 2 knows none, and calls any hit approved."""
    if answer.get("origin", "network") == "network":
        return answer
    doubt = "memory draft: export the model again to tell which hits are exact"
    return answer | {
        "origin": "draft" if answer["origin"] == "memory" else answer["origin"],
        "confidence": min(answer["confidence"], DRAFT_CONFIDENCE),
        "warnings": "; ".join(filter(None, (answer["warnings"], doubt))),
    }


CODEC = {
    1: _without_lexicon,
    2: lambda codec: {"inflections": None, **codec},
    3: lambda codec: {"translator": None, **codec},
}
CHECKPOINT = {1: _with_loss_scale, 2: _chosen_by_chrf}
TRAINING = {1: _unfiltered}
DESCRIPTION = {
    1: lambda description: {"languages": ("", ""), **description},
    2: lambda description: {**description, "has_exact_memory": False},
}
