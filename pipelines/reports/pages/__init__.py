"""Pages for a browser. Each is one file that needs no other."""

import html
import json
from importlib.resources import files
from pathlib import Path
from string import Template

from reorder_tf.runtime.storage import atomic


def write_page(path: Path, title: str, script: str, figures: object) -> None:
    """`script` names the file of this package that draws the `figures`."""
    page, *scripts = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("page.html", "elements.js", script)
    )
    # Without `<`, no sentence can end the element that holds the figures.
    inert = json.dumps(figures).replace("<", "\\u003c")
    with atomic(path) as partial:
        filled = Template(page).substitute(title=html.escape(title), figures=inert, script="\n".join(scripts))
        partial.write_text(filled, encoding="utf-8")
