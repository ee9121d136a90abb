"""An export holds the encoder's weights, so it must carry their licence."""

import re
from importlib.resources import files
from pathlib import Path

from reorder_tf.encoder.checkpoint import LICENCE_FILES
from reorder_tf.encoder.origin import open_encoder
from reorder_tf.runtime.progress import warn
from reorder_tf.text.encoder_use import EncoderUse

_CHANGES = "CHANGES.txt"
_DECLARED = re.compile(rb"^license: *(\S+)", re.MULTILINE)


def write_licence(use: EncoderUse, directory: Path) -> None:
    """The encoder's own card and licence files, and a notice of what we changed."""
    origin, folder = use.origin, open_encoder(use.origin).folder
    texts = {name: (folder / name).read_bytes() for name in LICENCE_FILES if (folder / name).is_file()}
    if not any(name.startswith("LICENSE") for name in texts):
        if _DECLARED.findall(texts.get("README.md", b""))[:1] == [b"apache-2.0"]:
            texts["LICENSE"] = (files("reorder_tf.encoder") / "apache-2.0.txt").read_bytes()
        else:
            warn(f"The encoder {origin.label} has no licence text. Check it before you share the export.")
    texts[_CHANGES] = (
        f"This model holds weights of {origin.label}, revision {origin.revision}.\n"
        f"They were changed: rounded to 8 bits, and cut to the tokens in {', '.join(use.scripts)} script"
        f"{'' if use.is_bilingual else ' and to the lower layers'}.\n"
    ).encode()
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (directory / name).write_bytes(text)
