import errno
import os
import zipfile

import numpy as np
import pytest

from reorder_tf import InputError
from reorder_tf.runtime.storage import DamageError, check_format, read_arrays, write_arrays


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


def test_a_read_error_is_not_damage(tmp_path, monkeypatch):
    def failing(_):
        raise OSError(errno.EIO, "Input/output error")

    write_arrays(tmp_path / "a.npz", 1, {}, {})
    monkeypatch.setattr(zipfile, "_EndRecData", failing)
    with pytest.raises(InputError, match="cannot be read") as caught, read_arrays(tmp_path / "a.npz", 1):
        pass
    assert not isinstance(caught.value, DamageError)
