"""Each row's origin, confidence and warnings."""

from collections.abc import Mapping

import tensorflow as tf

from reorder_tf.decoding.control_flow import take
from reorder_tf.graph.adequacy.check import GRAVE, LIKELY_ADDED, LIKELY_MISSING
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.text import matches
from reorder_tf.graph.output.assembling import Translated
from reorder_tf.graph.source.requests import ICU_MESSAGE
from reorder_tf.limits import DRAFT_CONFIDENCE

# Chosen on dev text. A pretrained translator's mistakes are fluent, and so have a higher chrF.
LOW_CONFIDENCE, LOW_IF_PRETRAINED = 0.55, 0.63
_RARITY = 0.49  # Of a word that training showed three times or fewer.
_GUESSED_CONFIDENCE = 0.4


def estimate(
    translated: Translated, calibration: tf.Tensor, low: float, accepted: tf.Tensor
) -> dict[str, tf.Tensor]:
    """Each is [rows], but `evidence` [rows, evidence]. A row's sentences count by their words.

    A confidence under `low` is warned of.
    """
    layout, copied, terms, recalled, wanted, found = translated
    sentence = layout.sentence_of_word
    sizes = tf.cast(layout.word_splits[1:] - layout.word_splits[:-1], tf.float32)
    by_network = tf.where(wanted, sizes, 0.0)
    share = layout.row_sums(by_network)
    evidence = tf.math.divide_no_nan(layout.row_sums(by_network[:, None] * found.evidence), share[:, None])
    expected = tf.sigmoid(tf.reduce_sum(evidence * calibration[:-1], 1) + calibration[-1])
    unknown = copied.is_unknown & ~tf.gather(recalled.sentence, sentence)
    # A sentence of unknown words alone comes back untranslated, which is right only if they are names.
    unsound = ~found.is_sound
    is_icu = layout.in_sentences(matches(layout.words.bare, ICU_MESSAGE)) & ~recalled.sentence
    guessed = (~wanted & layout.in_sentences(unknown)) | unsound | is_icu
    expected_loss = share * (1 - expected) + layout.row_sums(
        tf.where(guessed, sizes * (1 - _GUESSED_CONFIDENCE), 0.0)
    )
    confidence = tf.nn.relu(1 - tf.math.divide_no_nan(expected_loss, layout.row_sums(sizes)))
    findings = found.findings
    may_be_reversed = layout.in_rows(tf.maximum(findings.missing, findings.added) > GRAVE)
    confidence = tf.where(may_be_reversed, tf.minimum(confidence, _GUESSED_CONFIDENCE), confidence)
    from_memory = layout.in_rows(recalled.sentence) | (recalled.row != "")
    is_mixed = layout.in_rows(~recalled.sentence & (wanted | guessed | layout.in_sentences(copied.is_term)))
    from_dictionary = layout.in_rows(layout.in_sentences(terms.is_answer))
    is_draft = (from_memory & ~recalled.is_approved) | from_dictionary
    confidence = tf.where(is_draft, tf.minimum(confidence, DRAFT_CONFIDENCE), confidence)

    missing = flat.count(
        findings.missing > LIKELY_MISSING, findings.missing_word, tf.size(found.untranslated)
    )
    untranslated = (
        ((found.untranslated + missing)[:-1] > 0) & ~unknown & matches(layout.words.bare, r".*\pL.*")
    )
    row_of_word = tf.gather(layout.row, sentence)
    unsure = tf.gather(wanted, sentence) & tf.gather(confidence < low, row_of_word)
    source = layout.words.bare, row_of_word
    of_words = {
        "unknown word": (unknown, *source),
        "untranslated word": (untranslated, *source),
        "added word": (findings.added > LIKELY_ADDED, findings.added_word, layout.row),
        "rare word": (unsure & (copied.rarity > _RARITY) & ~unknown & ~untranslated, *source),
        "other senses": (terms.begins & (terms.other_senses != ""), terms.other_senses, row_of_word),
        "term or plain word": (copied.may_be_term & ~tf.gather(recalled.sentence, sentence), *source),
    }
    of_rows = {
        **recalled.warnings,
        "memory draft: put together from approved sentences": is_draft & ~is_mixed & (recalled.row == ""),
        "memory draft: from the dictionary": from_dictionary,
        "ICU message, left untranslated": layout.in_rows(is_icu),
        "forced negation": layout.in_rows(findings.has_forced_negation),
        "repetition": layout.in_rows(found.repeats),
        "long sentence, translated in stretches": layout.in_rows(wanted & ~flat.starts(layout.segment)),
        "left as it is, to keep its placeholders": layout.in_rows(unsound),
        "low confidence": confidence < low,
    }
    origin = tf.where(is_mixed, "mixed", tf.where(is_draft, "draft", "memory"))
    return {
        "evidence": evidence,
        "confidence": tf.where(accepted, confidence, 0.0),
        "warnings": _listed(of_words, of_rows, layout.rows),
        "origin": tf.where(from_dictionary, "draft", tf.where(from_memory, origin, "network")),
    }


def _listed(
    of_words: Mapping[str, tuple[tf.Tensor, tf.Tensor, tf.Tensor]],
    of_rows: Mapping[str, tf.Tensor],
    rows: tf.Tensor,
) -> tf.Tensor:
    """[rows]: the warnings, parted by semicolons.

    A warning in `of_words` has flags, words and their rows, and names each flagged word once.
    """
    kinds = len(of_words)
    parts = [(flags, words, row * kinds + kind) for kind, (flags, words, row) in enumerate(of_words.values())]
    flags, words, owner = (tf.concat(column, 0) for column in zip(*parts, strict=True))
    words, owner = take((words, owner), flat.places_of(flags))
    distinct, number = tf.unique(tf.strings.as_string(owner) + " " + words)
    first = tf.math.unsorted_segment_min(tf.range(tf.size(number)), number, tf.size(distinct))
    listed = tf.reshape(flat.join(*take((words, owner), first), rows * kinds, ", "), (rows, kinds))
    names = tf.constant([f"{warning}: " for warning in of_words])
    with_words = tf.where(listed == "", "", names + listed + "; ")
    plain = tf.where(tf.stack(list(of_rows.values()), 1), [f"{warning}; " for warning in of_rows], "")
    return tf.strings.regex_replace(tf.strings.reduce_join(tf.concat([with_words, plain], 1), 1), "; $", "")
