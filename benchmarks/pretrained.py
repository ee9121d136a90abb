"""Holds our reading of a pretrained translator against the `transformers` library's: ids, and logits.

It needs torch and transformers, which this project does not.
"""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import torch
import transformers

from reorder_tf.formats.lines import read_lines
from reorder_tf.models.transformer import build_transformer
from reorder_tf.pretrained.pieces import pretrained_codec
from reorder_tf.pretrained.translator import PretrainedTranslator
from reorder_tf.settings import ModelSettings
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.subwords import END, START

_LANGUAGES, _COMPARED = ("en", "de"), 5


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("name", help="As for --pretrained.")
    parser.add_argument("text", type=Path, help="English lines.")
    given = parser.parse_args()
    translator, rules = PretrainedTranslator.named(given.name), (rules_for("en"), rules_for("de"))
    codec = pretrained_codec(translator.origin, _LANGUAGES, rules, [([" a"], [" a"])])
    subwords = codec.source_subwords
    rows = np.array([translator.rows.get(piece.replace(" ", "▁"), -1) for piece in subwords.surfaces])
    rows[END] = translator.end

    tokenizer = transformers.AutoTokenizer.from_pretrained(translator.folder)
    space = " " if translator.model_type == "bart" else ""  # The others add it themselves.
    theirs = {
        line: tokenizer.encode(space + line, add_special_tokens=False) for line in read_lines(given.text)
    }
    spelt = {line: ids for line, ids in theirs.items() if translator.unknown not in ids}
    same = [line for line, ids in spelt.items() if rows[list(subwords.encode(" " + line))].tolist() == ids]
    print(f"The same ids: {len(same)} of the {len(spelt)} lines that it can spell, among {len(theirs)}")

    network = build_transformer(codec, ModelSettings(variant="baseline"))
    peer = transformers.AutoModelForSeq2SeqLM.from_pretrained(translator.folder).eval()
    prompts = [[row for (row,) in prompt] for prompt in translator.prompts(_LANGUAGES)]
    errors = []
    for line in same[:_COMPARED]:
        pieces = subwords.encode(" " + line)
        source, previous = np.array([[*pieces, END]]), np.array([[START, *pieces]])
        inputs = {"source": source, "order": np.arange(source.size)[None], "previous": previous}
        ours = network(inputs)["logits"].numpy()[0]
        with torch.no_grad():
            logits = peer(
                torch.tensor([[*prompts[0], *spelt[line], translator.end]]),
                decoder_input_ids=torch.tensor([[*prompts[1], *spelt[line]]]),
            ).logits.numpy()[0, -len(ours) :]
        errors.append(np.abs(ours[:, rows >= 0] - logits[:, rows[rows >= 0]]).max())
    print(f"The largest difference in the logits of {len(errors)} lines: {max(errors):.1e}")


if __name__ == "__main__":
    main()
