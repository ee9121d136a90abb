"""Tiny pretrained translators with random weights, which make_checkpoints.py made."""

import tarfile
from pathlib import Path

NAMES = "t5", "flan-t5", "mt5", "madlad", "marian", "m2m100", "nllb", "bart"


def unpack_translator(name, into):
    with tarfile.open(Path(__file__).parent / "reorder_tf/pretrained/checkpoints.tar.xz") as archive:
        members = [member for member in archive if member.name.startswith(f"{name}/")]
        archive.extractall(into, members, filter="data")
    return into / name
