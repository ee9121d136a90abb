"""The pipeline, from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from pipelines import running
from pipelines.artifacts import Corpus
from pipelines.config.reading import read_config
from pipelines.store.layout import STAGES
from reorder_tf.errors import InputError
from reorder_tf.runtime.stores.copies import fetched


@dataclass(frozen=True)
class Run:
    """What `run_pipeline` made or found.

    Attributes:
        summary: What the work directory's summary.json holds, such as `scores` and `vocabulary`.
        artifacts: The directories of each stage, by its name. `train` has one for each member, and
            each is for `TrainedModel.load`. `records` is for `Codec.load`, `preorder` for
            `Preorderer.load`, and `export` for `Translator.load`.
    """

    summary: dict[str, Any]
    artifacts: dict[str, list[Path]]

    @property
    def tfrecords(self) -> Path:
        """The directory for `read_records`."""
        if "records" not in self.artifacts:
            raise InputError("This run made no records. Run it with until='records'.")
        return self.artifacts["records"][0] / "tfrecords"

    def held_out(self, split: str) -> tuple[list[str], list[str]]:
        """The raw sources and references of `split`, which is "dev" or "test"."""
        if split not in ("dev", "test"):
            raise InputError(f"split must be 'dev' or 'test', not {split!r}.")
        return Corpus(self.artifacts["corpus"][-1], "").held_out(split)


def run_pipeline(
    settings: Mapping[str, object] | None = None,
    *,
    config: str | PathLike[str] | None = None,
    until: str = "push",
    force_push: bool = False,
    beam_options: Sequence[str] = (),
) -> Run:
    """Does what `reorder-tf run` does. With no data, it runs the built-in example.

    Args:
        settings: By the keys of docs/settings.md, such as {"data.pairs": "a.tsv", "train.epochs": 5}.
        config: A YAML file of settings. `settings` win over it.
        until: The last stage to run.
        force_push: Whether to push without comparing with the version being served.
        beam_options: What would follow `--` on the command line.
    """
    if until not in STAGES:
        raise InputError(f"until must be one of {', '.join(STAGES)}, not {until!r}.")
    chosen = read_config(fetched(config) if config else None, settings or {})
    summary, workdir = running.run(chosen, until, beam_options, force_push), chosen.home.absolute()
    return Run(
        summary, {stage: [workdir / path for path in paths] for stage, paths in summary["artifacts"].items()}
    )
