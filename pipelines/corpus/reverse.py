"""The run that trains the opposite direction, for back-translation. It has a work directory of its own."""

from pathlib import Path

from pipelines.artifacts import Corpus
from pipelines.config.data import Data
from pipelines.config.run import Config
from reorder_tf.runtime.storage import atomic

_TIME_SHARE = 0.25
_OF_ONE_DIRECTION = ("links", "classes", "treebank", "init_from", "tokenize", "train_pairs", "monolingual")


def reverse_config(config: Config, corpus: Corpus, home: Path) -> Config:
    """Writes the corpus's training and dev pairs, turned round, into `home`. No test pair is among them."""
    files, languages = {}, config.languages
    for prefix, split in ("", "train"), ("dev_", "dev"):
        for side, texts in zip(("target", "source"), corpus.held_out(split), strict=True):
            path = files[prefix + side] = home / "text" / f"{split}-{side}"
            with atomic(path) as partial:
                partial.write_bytes("".join(" ".join(text.splitlines()) + "\n" for text in texts).encode())
    data = {
        **files,
        "test_source": files["dev_source"],  # Or it would hold training pairs out.
        "test_target": files["dev_target"],
        "source_lang": languages[1] or None,
        "target_lang": languages[0] or None,
        "pretokenized": config.data.pretokenized,
    }
    own = {
        "data": Data.model_validate(data),
        "workdir": home,
        "filter": False,  # These pairs have been through it.
        "ensemble": (),
        "encoder": None,  # It would take far longer over each sentence of the monolingual text.
        "memory": (),
        "glossary": (),
        "dictionary": (),
        "forget": (),
        "near_matches": False,
        "time_limit": config.time_limit and _TIME_SHARE * config.time_limit,
    }
    return config.model_copy(update={**dict.fromkeys(_OF_ONE_DIRECTION), **own})
