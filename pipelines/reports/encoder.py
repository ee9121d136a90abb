"""What the reports say of a pretrained encoder."""

from collections.abc import Iterator, Mapping
from typing import Any

from pipelines.config.run import Config

_LABSE_LANGUAGES = """
af am ar as az be bg bn bo bs ca ceb co cs cy da de el en eo es et eu fa fi fil fr fy ga gd gl gu ha haw he
hi hmn hr ht hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lo lt lv mg mi mk ml mn mr ms mt my nb ne nl
no ny or pa pl pt ro ru rw si sk sl sm sn so sq sr st su sv sw ta te tg th tk tl tr tt ug uk ur uz vi wo xh
yi yo zh zu
"""


def encoder_line(summary: Mapping[str, Any]) -> str:
    """A sentence that marks scores which a pretrained encoder had a part in, or else nothing."""
    used = summary.get("encoder")
    return f"The pretrained encoder {used['name']} had a part in these scores." if used else ""


def encoder_notice(summary: Mapping[str, Any]) -> Iterator[str]:
    """The model card's paragraph on the encoder and its licence."""
    if used := summary.get("encoder"):
        yield (
            f"\nIt holds the frozen encoder `{used['name']}`, revision `{used['revision'][:12]}`, for: "
            f"{', '.join(used['parts'])}. That has its own licence, which is in `encoder/` beside this card."
        )


def suggestion(config: Config, summary: Mapping[str, Any]) -> Iterator[str]:
    """Suggests LaBSE after a run without an encoder, if it knows both languages."""
    is_known = all(tag.partition("-")[0] in _LABSE_LANGUAGES.split() for tag in config.languages)
    has_none = config.encoder is None and "encoder" not in summary
    if is_known and has_none and "scores" in summary and not config.is_example:
        yield (
            "`--encoder labse` knows both languages, and would help with words that the corpus lacks. "
            "It downloads 1.9 GB, and the run takes about twice as long."
        )
