"""What a work directory of format 1 held, noted down before a run or `clean` changes it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pipelines.artifacts import MANIFEST, Corpus, digest_of
from pipelines.config.data import Data
from pipelines.store.layout import ARTIFACTS, SUMMARY, TRAINED
from reorder_tf.runtime.storage import DamageError, read_json, read_record, reading

ARCHIVE = f"{TRAINED}/format1"
INVENTORY = f"{ARCHIVE}/inventory.json"


class Inventory(BaseModel, frozen=True):
    digests: dict[str, str] = {}  # Of the artifacts, by name, the newest first.
    config: dict[str, Any] = {}  # Of the last run.
    last: dict[str, list[str]] = {}  # The names of its artifacts, by stage.

    def names(self, stage: str) -> list[str]:
        """The last run's first."""
        others = [name for name in self.digests if name.startswith(f"{stage}-")]
        return sorted(others, key=lambda name: name not in self.last.get(stage, ()))


def take_inventory(workdir: Path) -> Inventory:
    """Of a directory that is still in format 1."""
    digests, config, last = {}, {}, {}
    manifests = (workdir / ARTIFACTS).glob(f"[a-z]*-{'?' * 12}/{MANIFEST}")
    for manifest in sorted(manifests, key=lambda path: -path.stat().st_mtime):
        with suppress(DamageError), reading(manifest):
            digests[manifest.parent.name] = digest_of(read_json(manifest))
    if (workdir / SUMMARY).exists():
        with suppress(DamageError), reading(workdir / SUMMARY):
            summary = read_record(workdir / SUMMARY, 1, {})
            config = summary["config"]
            last = {stage: [Path(path).name for path in own] for stage, own in summary["artifacts"].items()}
    return Inventory(digests=digests, config=config, last=last)


def held_pairs(corpus: Corpus) -> int:
    """How many of the pairs read went to dev or test."""
    return corpus.facts["pairs"]["kept"] - corpus.size - corpus.facts["pairs"].get("unused", 0)


def languages_in(config: Mapping[str, Any]) -> tuple[str, str]:
    """Those of a stored config, as today's tags. Empty where unknown."""
    data, telling = config.get("data", {}), ("source", "target", "source_lang", "target_lang")
    return Data.model_validate({key: data.get(key) for key in telling}).languages
