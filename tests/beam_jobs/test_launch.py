import logging
import shutil
import sys

import apache_beam as beam
import pytest

from beam_jobs.launch import new_pipeline, run_job
from reorder_tf import InputError
from reorder_tf.data.shards import write_shards


def test_a_job_that_drops_records_is_caught(tmp_path):
    write_shards(tmp_path / "in", range(3))
    with pytest.raises(InputError, match="wrote 0 of 3 records"):
        run_job("Nothing", beam.Map(str), tmp_path / "in", tmp_path / "out")


def test_beams_warnings_are_shown_when_a_runner_is_named(tmp_path, capsys):
    def complain(name, source, output):
        logging.getLogger("apache_beam.runners").warning("A worker is lost.")
        return shutil.copy(source / f"{name}.jsonl", output)

    source, output = tmp_path / "in", tmp_path / "out"
    write_shards(source, range(3))
    for options in [], ["--runner=FnApiRunner"]:
        run_job("Copying", beam.Map(complain, source, output), source, output, options)
        assert capsys.readouterr().err.count("A worker is lost.") == len(options)


def test_what_a_killed_worker_left_on_a_shared_disk_is_discarded(tmp_path):
    def copy(name, source, output):
        (output / ".partial-1.jsonl").write_text("half")
        return shutil.copy(source / f"{name}.jsonl", output)

    source, output = tmp_path / "in", tmp_path / "out"
    write_shards(source, range(3))
    run_job("Copying", beam.Map(copy, source, output), source, output)
    assert [path.name for path in output.iterdir()] == ["000000.jsonl"]


def test_workers_of_another_python_or_beam_are_named_before_a_job_is_submitted(capsys):
    python = "{}.{}".format(*sys.version_info)

    def with_image(python, version):
        return ["--runner=FlinkRunner", "--sdk_container_image", f"mine/beam_python{python}_sdk:{version}"]

    for other in (python, "2.77.0"), ("3.9", beam.__version__):
        with pytest.raises(InputError, match="image has Python {} and Beam {}, but".format(*other)):
            new_pipeline(with_image(*other))
    new_pipeline(with_image(python, beam.__version__))
    assert "workers" not in capsys.readouterr().err
    new_pipeline(["--runner=FlinkRunner", "--environment_type=EXTERNAL", "--environment_config=localhost:0"])
    assert f"must have Python {python} and Beam {beam.__version__}" in capsys.readouterr().err
