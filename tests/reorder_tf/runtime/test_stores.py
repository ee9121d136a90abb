"""Addresses, copies and leases, on a real S3 server."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from reorder_tf import InputError
from reorder_tf.runtime.stores import lease
from reorder_tf.runtime.stores.address import Address, located
from reorder_tf.runtime.stores.client import StoreError
from reorder_tf.runtime.stores.copies import copy_of, downloaded, fetched, files_in
from reorder_tf.runtime.stores.lease import Busy, Lease
from tests.s3_server import SECRET, mark_folder

COPYING = """
import sys
from reorder_tf.runtime.stores.copies import fetched
print(fetched(sys.argv[1]), flush=True)
sys.stdin.read()
"""


def test_an_address_survives_being_a_path_and_being_a_copy():
    address = Address("gs", "my.bucket", "پوشه [1]/a:b.txt")
    for form in str(address), f"{address}/", Path(str(address)), copy_of(address):
        assert located(form) == address
    assert located("./s3:/folder") == Path("s3:/folder")


@pytest.mark.parametrize(
    "given", ["s3://", "s3://bucket/../../a", f"s3://key:{SECRET}@bucket/a", "gs://b/\n"]
)
def test_a_malformed_address_is_refused_and_not_quoted(given):
    with pytest.raises(InputError, match="An address reads") as refusal:
        located(given)
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize(
    ("address", "changes", "message"),
    [
        ("s3://other/a", {}, "there is no such bucket"),
        ("s3://bucket/missing", {}, "s3://bucket/missing holds no SavedModel"),
        ("s3://bucket/a", {"AWS_SECRET_ACCESS_KEY": f"{SECRET}-2"}, "refused (SignatureDoesNotMatch)"),
        ("s3://bucket/a", {"AWS_SESSION_TOKEN": SECRET, "AWS_ACCESS_KEY_ID": "x"}, "the store refused"),
        (
            "s3://bucket/a",
            {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None},
            "no usable credentials",
        ),
        ("s3://bucket/a", {"AWS_ENDPOINT_URL": "127.0.0.1:0"}, "AWS_ENDPOINT_URL must be a URL"),
        ("s3://bucket/a", {"AWS_SESSION_TOKEN": f"{SECRET}\r"}, "AWS_SESSION_TOKEN holds a space"),
        ("s3://bucket/a", {"AWS_SECRET_ACCESS_KEY": None}, "no usable credentials"),
    ],
)
def test_a_store_that_says_no_gives_one_line(cli, bucket, monkeypatch, address, changes, message):
    for name, value in changes.items():
        monkeypatch.setenv(name, value) if value else monkeypatch.delenv(name)
    code, _, err = cli("translate", "--model", address)
    assert (code, message in err, err.count("\n"), SECRET in err) == (2, True, 1, False), err


@pytest.mark.parametrize("flag", ["--pairs", "--workdir", "--export-dir"])
@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_a_store_that_does_not_answer_stops_a_run_before_any_stage(cli, scheme, flag):
    code, _, err = cli("run", flag, f"{scheme}://unheard/a")
    assert (code, "the store does not answer" in err, err.count("\n")) == (2, True, 1), err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"type": "external_account"}), "of the type external_account cannot be used"),
        (json.dumps({"type": "impersonated_service_account"}), "type impersonated_service_account cannot"),
        (SECRET, "is missing, or holds no credentials"),
    ],
)
def test_google_credentials_that_cannot_be_used_are_explained(cli, write, monkeypatch, content, message):
    monkeypatch.delenv("GOOGLE_BEARER_TOKEN")  # It would win. The file is refused before any request.
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(write("key.json", content)))
    code, _, err = cli("translate", "--model", "gs://unheard/a")
    assert (code, message in err, SECRET in err) == (2, True, False), err


def test_folder_markers_are_passed_over_and_empty_files_are_not(bucket):
    for name in "loc", "loc/de", "loc/fr":
        mark_folder(bucket / name)
    (bucket / "loc/de/app.po").write(b"text")
    (bucket / "loc/empty.po").write(b"")
    assert {path.name for path in files_in(fetched(bucket / "loc"))} == {"app.po", "empty.po"}


def test_a_copy_follows_its_store(bucket):
    def copied():
        return {path.name: path.read_bytes() for path in files_in(fetched(bucket / "a"))}

    for name in "a/one", "a/deep/two", "a-sibling":
        (bucket / name).write(b"old")
    assert copied() == {"one": b"old", "two": b"old"}
    (bucket / "a/one").write(b"new")
    (bucket / "a/deep").delete()
    assert copied() == {"one": b"new"}
    with downloaded(bucket / "a") as brief:
        assert (brief / "one").read_bytes() == b"new"
    (bucket / "a").delete()
    assert (brief.exists(), fetched(bucket / "a").exists()) == (False, False)
    assert fetched(bucket / "a-sibling").read_bytes() == b"old"


def test_copies_are_private_and_outlive_no_process_for_long(bucket, tmp_path):
    def copying():
        process = subprocess.Popen(
            [sys.executable, "-c", COPYING, str(bucket / "text")],
            env={**os.environ, "TMPDIR": str(tmp_path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        return process, Path(process.stdout.readline().strip())

    (bucket / "text").write(b"private")
    (living, kept), (killed, left) = copying(), copying()
    with living, killed:
        assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o700, 0o700]
        killed.kill()
        killed.wait()
        assert left.exists()
        with copying()[0]:
            assert (kept.exists(), left.exists()) == (True, False)
    assert list(tmp_path.iterdir()) == []


def test_of_writers_that_race_one_wins(bucket):
    version = None
    for turn in "ab":
        with ThreadPoolExecutor(3) as pool:
            contents = [f"{turn}{number}".encode() for number in range(3)]
            (version,) = filter(None, pool.map((bucket / "a").write_if, [version] * 3, contents))


def test_a_lease_passes_on_when_it_is_released_or_its_holder_has_died(bucket, monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.1)
    with Lease.on(bucket, waits=False), pytest.raises(Busy), Lease.on(bucket, waits=False):
        pass
    monkeypatch.setattr(Lease, "_keep", lambda *_: None)
    with Lease.on(bucket, waits=False) as stalled:
        monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0.5)
        with Lease.on(bucket, waits=False) as successor:
            successor.confirm()
            with pytest.raises(StoreError, match="Another run took"):
                stalled.confirm()


def test_a_store_that_ignores_conditions_is_refused(bucket, monkeypatch):
    monkeypatch.setattr(Address, "write_if", lambda self, _, content: {"e_tag": self.write(content)})
    with pytest.raises(StoreError, match="ignores conditional writes"), Lease.on(bucket, waits=False):
        pass
