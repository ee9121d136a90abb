"""A whole run: claims the work directory, plans, runs the stages, and writes the reports."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pipelines.artifacts import Corpus, Export, Facts
from pipelines.config.data import Data
from pipelines.config.run import Config
from pipelines.pipeline import exported, learn, publish
from pipelines.plan import Plan, check_base_path, plan_run
from pipelines.reports.model_card import updated_card
from pipelines.reports.pages import write_review
from pipelines.reports.summary import Summary, summary_of
from pipelines.runner import Context, Runner, Stopped
from pipelines.store.approved import Approved
from pipelines.store.base_path import BasePath, is_current, run_behind, warn_of_earlier_versions
from pipelines.store.finished_run import FinishedRun
from pipelines.store.layout import CARD, REVERSE, STAGES, SUMMARY
from pipelines.store.model_index import ModelIndex
from pipelines.store.provenance import Provenance
from pipelines.store.workdir import claimed
from reorder_tf.errors import InputError
from reorder_tf.graph.additions import Unit
from reorder_tf.runtime.progress import say
from reorder_tf.runtime.storage import atomic, read_json, write_json
from reorder_tf.runtime.stores.copies import copy_of, fetched

_TIME_SHARE = 0.25
_OF_ONE_DIRECTION = ("links", "classes", "treebank", "init_from", "tokenize", "train_pairs", "monolingual")


def run(config: Config, until: str, beam_options: Sequence[str] = (), is_forced: bool = False) -> Summary:
    """What `reorder-tf run` does."""
    # Where several workers train together, only the first exports.
    last = until if _is_chief() else min(until, "train", key=STAGES.index)
    runner = Runner(Context(config.home.absolute(), beam_options), last)
    with claimed(config.home):
        plan = advance(config, runner, is_forced)
        summary = plan.facts | _concluded(config, plan.approved, runner)
        write_json(config.home / SUMMARY, summary)
        return read_json(config.home / SUMMARY)  # In the file, local copies have become their addresses.


def run_reverse(
    config: Config, corpus: Path, until: str, beam_options: Sequence[str], is_forced: bool
) -> tuple[Config, Summary]:
    """The second half of `run --both-ways`, on the `corpus` of the first. Returns its config and summary."""
    base, (source, target) = config.base_path, config.data.written_languages
    name = f"{target}-{source}" if base.name == f"{source}-{target}" else f"{base.name}-reverse"
    with claimed(config.home):
        reverse = _reverse_config(config, Corpus(fetched(corpus), ""), "test")
        reverse = reverse.model_copy(update={"export_dir": base.with_name(name)})
        with claimed(reverse.home):
            Approved.stored(reverse.home).facing(Approved.stored(config.home)).keep_in(reverse.home)
        return reverse, run(reverse, until, beam_options, is_forced)


def export(config: Config, others: Sequence[Path], is_forced: bool, encoding: str) -> Summary:
    """What `reorder-tf export` does with the models of `config`'s work directory, and those of `others`."""
    check_base_path(config.base_path)
    runner = Runner(Context(config.home.absolute()))
    with claimed(config.home):
        runs = [FinishedRun(workdir) for workdir in (config.home, *others)]
        corpus, models = runs[0].corpus, [model for run in runs for model in run.models]
        runner.made |= {"corpus": [corpus], "train": models}
        approved = Approved.stored(config.home).amended(
            config, encoding, lambda: (unit[:2] for unit in corpus.remembered())
        )
        approved.keep_in(config.home)
        ModelIndex(config.home).keep_settings(config)
        publish(config, approved, corpus, models, runner, is_forced)
        return _concluded(config, approved, runner)


def publish_corrections(
    workdir: Path, base_path: Path, added: Sequence[Unit], withdrawn: Sequence[Unit]
) -> None:
    """Changes the saved corrections, and pushes the model being served at `base_path` again with them.

    Its networks stay the same, so nothing is scored. A call that changes nothing pushes nothing.
    """
    config = FinishedRun(workdir).config.model_copy(update={"workdir": workdir})
    with claimed(workdir), BasePath.locked(base_path) as base:
        if not (base.served and (run := run_behind(base.served, config))):
            raise InputError(
                f"The model being served at {base_path} did not come from {workdir}. Name the work directory "
                f"that it came from, or replace it: reorder-tf export {workdir} --export-dir {base_path}"
            )
        approved = Approved.stored(workdir).corrected(added, withdrawn)
        approved.model_copy(update={"languages": config.languages}).keep_in(workdir)
        if is_current(base.served, approved):
            return
        runner = Runner(Context(workdir.absolute()), shows_reuse=False)
        export = exported(run.config, approved, run.corpus, run.models, runner)
        card = updated_card(base.served / CARD, export.facts["memory"], run.config)
        base.add(export, Provenance.new(export, run.models, run.config, approved), card)


def advance(config: Config, runner: Runner, is_forced: bool = False, is_trial: bool = False) -> Plan:
    """Runs as far as `runner` goes, in a claimed work directory. A trial's models do not become current."""
    plan, index = plan_run(config, runner.until), ModelIndex(config.home)
    if not is_trial:
        plan.approved.keep_in(config.home)
    needs_reverse = "back_translated" in plan.syntheses and runner.reaches("records")
    reverse = _reverse_export(plan, runner.context) if needs_reverse else None
    with suppress(Stopped):
        corpus, models = learn(plan, runner, reverse)
        if not is_trial:
            index.make_current(index.record_of(config, corpus, models))
        publish(config, plan.approved, corpus, models, runner, is_forced)
    return plan


def _reverse_export(plan: Plan, context: Context) -> Export:
    """Trains the opposite direction, for back-translation, in a work directory within this one.

    Its warnings are hidden: they would repeat this run's, or name files that the user never wrote.
    """
    splitting = Runner(context, "corpus", shows_reuse=False, shows_warnings=False)
    advance(plan.config, splitting)
    say("Back-translation needs the opposite direction, which is trained first.")
    limit = plan.config.time_limit
    cheaper = {"ensemble": (), "near_matches": False, "time_limit": limit and _TIME_SHARE * limit}
    # Without a test set, the run would hold training pairs out.
    config = _reverse_config(plan.config, splitting.made["corpus"][-1], "dev").model_copy(update=cheaper)
    runner = Runner(context._replace(workdir=config.home.absolute()), "export", shows_warnings=False)
    with claimed(config.home):
        advance(config, runner)
    say("The opposite direction is ready.")
    return runner.made["export"][0]


def _update_served(config: Config, approved: Approved, push: Facts, context: Context) -> Summary:
    """If the new model was refused, pushes the served one again with the saved corrections and terms."""
    served = push.get("served")
    if not served or is_current(copy_of(served), approved):
        return {}
    if not (earlier := run_behind(copy_of(served), config)):
        return {"amendment": {"pushed": False, "served": served}}
    say("Adding your changes to the model that is being served.")
    settings = earlier.config.model_copy(update={"workdir": config.home, "export_dir": config.base_path})
    runner = Runner(context, made={"corpus": [earlier.corpus], "train": earlier.models})
    publish(settings, approved, earlier.corpus, earlier.models, runner, is_forced=True)
    return {"amendment": runner.made["push"][-1].facts}


def _concluded(config: Config, approved: Approved, runner: Runner) -> Summary:
    """Writes the review page, sees that the user's changes are served, and returns the summary."""
    summary = summary_of(config, runner.made)
    if "evaluate" in runner.made:
        write_review(summary, runner.made["corpus"][-1], runner.made["evaluate"][-1])
    if "push" in runner.made:
        summary |= _update_served(config, approved, runner.made["push"][-1].facts, runner.context)
        warn_of_earlier_versions(config, approved)
    return summary


def _is_chief() -> bool:
    cluster = json.loads(os.environ.get("TF_CONFIG", "{}"))
    task = cluster.get("task", {})
    first = "chief" if "chief" in cluster.get("cluster", {}) else "worker"
    return (task.get("type", first), task.get("index", 0)) == (first, 0)


def _reverse_config(config: Config, corpus: Corpus, test: str) -> Config:
    """Writes the pairs with their sides swapped, and returns their config. `test` names its test split."""
    files, languages, home = {}, config.languages, config.home / REVERSE
    for prefix, split in ("", "train"), ("dev_", "dev"), ("test_", test):
        for side, texts in zip(("target", "source"), corpus.held_out(split), strict=True):
            path = files[prefix + side] = home / "text" / f"{split}-{side}"
            with atomic(path) as partial:
                partial.write_bytes("".join(" ".join(text.splitlines()) + "\n" for text in texts).encode())
    data = {
        **files,
        "source_lang": languages[1] or None,
        "target_lang": languages[0] or None,
        "pretokenized": config.data.pretokenized,
    }
    changes = {
        "data": Data.model_validate(data),
        "workdir": home,
        "filter": False,  # These pairs have been filtered already.
        "encoder": None,  # It would take far longer over each sentence of monolingual text.
        "pretrained": None,  # It may not know the opposite direction.
        "memory": None,
        "glossary": None,
        "dictionary": None,
        "forget": (),
    }
    return config.model_copy(update={**dict.fromkeys(_OF_ONE_DIRECTION), **changes})
