import json
import re
from pathlib import Path

from pipelines.config.reading import dotted_fields
from pipelines.config.run import Config

DOCS = Path(__file__).parents[1] / "docs"


def setting_rows():
    for key, field in dotted_fields(Config):
        default = "" if field.default in (None, ()) else f"`{json.dumps(field.default)}`".replace('"', "")
        yield f"| `{key}` | {default} | {field.description} |"


def test_the_settings_page_matches_the_config():
    lines = (DOCS / "settings.md").read_text().splitlines()
    assert [line for line in lines if line.startswith("| `")] == list(setting_rows())


def test_the_python_page_runs(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("saved_models").symlink_to(demo.base.parent)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL):
        exec(block, names)
    assert sorted(names["orders"][0]) == [0, 1, 2, 3, 4]
