"""What the reports say of a pretrained encoder or translator."""

from collections.abc import Iterator, Mapping
from typing import Any

from pipelines.config.run import Config
from reorder_tf.pretrained.choosing import t5_translates
from reorder_tf.pretrained.hub import terms_of_use
from reorder_tf.text.languages import base_code

_LABSE_LANGUAGES = """
af am ar as az be bg bn bo bs ca ceb co cs cy da de el en eo es et eu fa fi fil fr fy ga gd gl gu ha haw he
hi hmn hr ht hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lo lt lv mg mi mk ml mn mr ms mt my nb ne nl
no ny or pa pl pt ro ru rw si sk sl sm sn so sq sr st su sv sw ta te tg th tk tl tr tt ug uk ur uz vi wo xh
yi yo zh zu
"""


def pretrained_line(summary: Mapping[str, Any]) -> str:
    """A sentence that marks scores which a pretrained model had a part in, or else nothing."""
    for kind, used in ("encoder", summary.get("encoder")), ("translator", _translator(summary)):
        if used:
            return f"The pretrained {kind} {used['name']} had a part in these scores."
    return ""


def pretrained_notice(summary: Mapping[str, Any]) -> Iterator[str]:
    """The model card's paragraph on a pretrained model and its licence."""
    if used := summary.get("encoder"):
        yield (
            f"\nIt holds the frozen encoder `{used['name']}`, revision `{used['revision'][:12]}`, for: "
            f"{', '.join(used['parts'])}. That has its own licence, which is in `encoder/` beside this card."
        )
    if used := _translator(summary):
        yield (
            f"\nIt is fine-tuned from `{used['name']}`, revision `{used['revision'][:12]}`. "
            f"{terms_of_use(used['licence'])} See `pretrained/` beside this card."
        )


def suggestion(config: Config, summary: Mapping[str, Any]) -> Iterator[str]:
    """After a run from scratch, suggests a pretrained model that knows both languages."""
    if "scores" not in summary or config.is_example or pretrained_line(summary):
        return
    if t5_translates(config.languages):
        yield (
            "`--pretrained t5-small` knows this language pair, and would do far better on text that is "
            "unlike the corpus. It downloads 240 MB, and the run takes about as long."
        )
    elif all(base_code(tag) in _LABSE_LANGUAGES.split() for tag in config.languages):
        yield (
            "`--encoder labse` knows both languages, and would help with words that the corpus lacks. "
            "It downloads 1.9 GB, and the run takes about twice as long."
        )


def _translator(summary: Mapping[str, Any]) -> Mapping[str, str] | None:
    return summary["models"][0].get("pretrained")
