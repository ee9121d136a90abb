"""Stores a tiny random translator of each architecture, with the ids and logits that `transformers` gives.

Usage, with torch and transformers installed: python make_checkpoints.py ARCHIVE.tar.xz
Each folder holds the files that the publishers of such models use, and `expected.json`.
"""

import io
import json
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import sentencepiece
import tokenizers
import torch
import transformers
from safetensors.torch import save_file

ENGLISH = [
    "translate English to German: The old lamp stands in the garden.",
    "We did not sell the red chair, and nobody asked why.",
    "Please delete the file (X) before you close this window!",
]
GERMAN = [
    "Die alte Lampe steht im Garten.",
    "Wir haben den roten Stuhl nicht verkauft, und niemand fragte warum.",
    "Bitte löschen Sie die Datei (X), bevor Sie dieses Fenster schließen!",
]
FOREIGN = ["Старая лампа стоит в саду."]
SOURCE, TARGET = " ".join(ENGLISH[1:]), GERMAN[1]
T5 = {"d_model": 16, "d_kv": 6, "d_ff": 24, "num_layers": 2, "num_heads": 2, "decoder_start_token_id": 0}
T5 |= {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 20}
BART = {"d_model": 16, "max_position_embeddings": 128}
for stack in "encoder", "decoder":
    BART |= {f"{stack}_layers": 2, f"{stack}_attention_heads": 2, f"{stack}_ffn_dim": 24}


def subwords(path, lines, **settings):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines * 3),
        model_writer=model,
        vocab_size=130,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        minloglevel=2,
        **settings,
    )
    path.write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [processor.id_to_piece(row) for row in range(len(processor))]


def write(path, content):
    path.write_text(json.dumps(content, ensure_ascii=False))


def numbered(pieces):
    return {piece: row for row, piece in enumerate(dict.fromkeys(pieces))}


def t5(folder, kind="t5", prompt="translate English to German: ", tags=(), **settings):
    special = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1, "user_defined_symbols": list(tags)}
    pieces = subwords(folder / "spiece.model", ENGLISH + GERMAN + FOREIGN, **special)
    processor = sentencepiece.SentencePieceProcessor(str(folder / "spiece.model"))
    config = {"model_type": kind, "vocab_size": len(pieces), **T5, **settings}
    return config, [*processor.encode(prompt + SOURCE), 1], [0, *processor.encode(TARGET)]


def marian(folder):
    sides = subwords(folder / "source.spm", ENGLISH), subwords(folder / "target.spm", GERMAN)
    rows = numbered(["</s>", "<unk>", ">>nld<<", ">>deu<<", *sorted(sides[0][3:] + sides[1][3:]), "<pad>"])
    write(folder / "vocab.json", rows)
    tokenizer = transformers.MarianTokenizer(
        *(str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    )
    ids, pad = tokenizer(">>deu<< " + SOURCE, text_target=TARGET), rows["<pad>"]
    config = {"model_type": "marian", "vocab_size": len(rows), "activation_function": "swish", **BART}
    config |= {"scale_embedding": True, "pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    return config, ids["input_ids"], [pad, *ids["labels"][:-1]]


def m2m100(folder):
    model = folder / "sentencepiece.bpe.model"
    pieces = subwords(model, ENGLISH + GERMAN + FOREIGN, model_type="bpe")
    write(folder / "vocab.json", rows := numbered(["<s>", "<pad>", "</s>", "<unk>", *sorted(pieces[3:])]))
    tokenizer = transformers.M2M100Tokenizer(str(folder / "vocab.json"), str(model), "en", "de")
    write(folder / "special_tokens_map.json", {"additional_special_tokens": list(tokenizer.lang_token_to_id)})
    ids = tokenizer(SOURCE, text_target=TARGET)
    return m2m_config(len(rows) + 108), ids["input_ids"], [2, *ids["labels"][:-1]]


def nllb(folder):
    model = folder / "sentencepiece.bpe.model"
    pieces = subwords(model, ENGLISH + GERMAN + FOREIGN, model_type="bpe")
    rows = numbered(["<s>", "<pad>", "</s>", "<unk>", *pieces[3:]])
    tags = {tag: row for row, tag in enumerate(["deu_Latn", "eng_Latn", "pes_Arab", "zho_Hans"], len(rows))}
    added = [{"id": row, "content": tag} for tag, row in tags.items()]
    write(folder / "tokenizer.json", {"added_tokens": added, "model": {"vocab": rows}})
    (folder / "README.md").write_text("---\nlicense: cc-by-nc-4.0\n---\nRandom weights, for tests.\n")
    processor = sentencepiece.SentencePieceProcessor(str(model))
    source, target = ([row + 1 for row in processor.encode(text)] for text in (SOURCE, TARGET))
    return m2m_config(len(rows) + len(tags)), [tags["eng_Latn"], *source, 2], [2, tags["deu_Latn"], *target]


def m2m_config(size):
    config = {"model_type": "m2m_100", "vocab_size": size, "activation_function": "relu", **BART}
    return config | {"scale_embedding": True, "decoder_start_token_id": 2}


def bart(folder):
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    tokenizer.train_from_iterator(ENGLISH + GERMAN, 330, 1, False, special)
    tokenizer.save_model(str(folder))
    source, target = (tokenizer.encode(" " + text).ids for text in (SOURCE, TARGET))
    config = {"model_type": "bart", "vocab_size": tokenizer.get_vocab_size(), "activation_function": "gelu"}
    return config | BART | {"decoder_start_token_id": 2}, [0, *source, 2], [2, 0, *target]


GATED = {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
MAKERS = {
    "t5": t5,
    "flan-t5": lambda folder: t5(folder, **GATED),
    "mt5": lambda folder: t5(folder, "mt5", **GATED),
    "madlad": lambda folder: t5(folder, prompt="<2de> ", tags=["<2de>", "<2fr>"], **GATED),
    "marian": marian,
    "m2m100": m2m100,
    "nllb": nllb,
    "bart": bart,
}


def make(folder):
    config, source, previous = MAKERS[folder.name](folder)
    write(folder / "config.json", config)
    torch.manual_seed(0)
    model = transformers.AutoModelForSeq2SeqLM.from_config(transformers.AutoConfig.from_pretrained(folder))
    if "tie_word_embeddings" in config:
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
    with torch.no_grad():
        for name, weight in [*model.named_parameters(), *model.named_buffers()]:
            if "embed_positions" not in name or folder.name == "bart":
                weight.normal_(1.0 if "norm" in name and name.endswith("weight") else 0.0, 0.3)
        logits = model.eval()(torch.tensor([source]), decoder_input_ids=torch.tensor([previous])).logits[0]
    weights = model.state_dict()
    if folder.name in ("marian", "m2m100", "nllb", "mt5"):
        torch.save(
            weights, folder / "pytorch_model.bin", _use_new_zipfile_serialization=folder.name != "marian"
        )
    else:
        copies = ["encoder.embed_tokens", "lm_head" if "tie_word_embeddings" not in config else "shared"]
        kept = {
            name: value.clone() for name, value in weights.items() if not any(part in name for part in copies)
        }
        save_file(kept, folder / "model.safetensors")
    expected = {"text": [SOURCE, TARGET], "source": source, "previous": previous}
    write(folder / "expected.json", expected | {"logits": logits[-3:].double().round(decimals=5).tolist()})


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, tarfile.open(sys.argv[1], "w:xz") as archive:
        for name in MAKERS:
            (folder := Path(scratch, name)).mkdir()
            make(folder)
            archive.add(
                folder, name, filter=lambda entry: entry.replace(uid=0, gid=0, uname="", gname="", deep=False)
            )
