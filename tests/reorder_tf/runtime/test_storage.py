import errno
import os
import zipfile

import numpy as np
import pytest

from reorder_tf import InputError, Translator
from reorder_tf.runtime.storage import DamageError, check_format, read_arrays, write_arrays, write_json
from reorder_tf.serving.versions import DESCRIPTION
from reorder_tf.text.codec import Codec


def test_each_later_migration_runs_in_turn(tmp_path):
    def noting(version):
        return lambda stored: ({"steps": [*stored[0]["steps"], version]}, stored[1])

    write_arrays(tmp_path / "a.npz", 2, {"steps": []}, {})
    with read_arrays(tmp_path / "a.npz", 5, {n: noting(n) for n in (1, 2, 4, 5)}) as (header, _):
        assert header["steps"] == [2, 4]


@pytest.mark.parametrize(("found", "message"), [(3, "Upgrade"), (0, "damaged"), ("1", "damaged")])
def test_an_unknown_format_is_refused(tmp_path, found, message):
    with pytest.raises(InputError, match=message):
        check_format(found, 2, tmp_path)


def test_arrays_reach_the_disk_before_they_replace_the_last_ones(tmp_path, monkeypatch):
    path, flushed = tmp_path / "a.npz", []
    path.write_bytes(b"last")
    monkeypatch.setattr(os, "fsync", lambda file: flushed.append((os.fstat(file).st_ino, path.read_bytes())))
    write_arrays(path, 1, {}, {"a": np.ones(3)})
    assert flushed == [(path.stat().st_ino, b"last"), (tmp_path.stat().st_ino, path.read_bytes())]


@pytest.mark.parametrize("fault", [TypeError, AttributeError])
def test_a_fault_of_ours_is_not_damage(tmp_path, fault):
    write_arrays(tmp_path / "a.npz", 1, {}, {})
    with pytest.raises(fault), read_arrays(tmp_path / "a.npz", 1):
        raise fault


@pytest.mark.parametrize(
    "content", [[], 3, None, {}, {"format": 1, "source": 3}, {"format": 2, "source": []}]
)
@pytest.mark.parametrize(("name", "load"), [("text.json", Codec.load), (DESCRIPTION, Translator.load)])
def test_json_of_another_shape_is_damage(tmp_path, name, load, content):
    write_json(tmp_path / name, content)
    (tmp_path / "saved_model.pb").touch()
    with pytest.raises(DamageError) as caught:
        load(tmp_path)
    assert "\n" not in str(caught.value)


def test_a_read_error_is_not_damage(tmp_path, monkeypatch):
    def failing(_):
        raise OSError(errno.EIO, "Input/output error")

    write_arrays(tmp_path / "a.npz", 1, {}, {})
    monkeypatch.setattr(zipfile, "_EndRecData", failing)
    with pytest.raises(InputError, match="cannot be read") as caught, read_arrays(tmp_path / "a.npz", 1):
        pass
    assert not isinstance(caught.value, DamageError)
