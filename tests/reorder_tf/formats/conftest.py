import pytest

from reorder_tf.formats.filling.fill import fill as fill_file
from tests.reorder_tf.formats.stand_in import translator


@pytest.fixture
def fill(write, tmp_path):
    """Gives the filled file's path, and keeps the report as `fill.report`."""

    def filled(name, content, languages=("en", "de"), **answers):
        output = tmp_path / f"out-{name}"
        saved, filled.report = fill_file(write(name, content), translator(**answers), languages)
        output.write_bytes(saved)
        return output

    return filled
