"""A real S3 server on loopback: SeaweedFS, whose program is `weed`."""

import json
import os
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote

import obstore
from obstore.store import S3Store

KEY, SECRET = "dummy-key", "dummy-secret"
_SERVICES = ("master", "volume", "filer", "s3")


def environment(endpoint):
    """Whatever a client looks up, credentials too, it looks up at `endpoint`."""
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_METADATA_ENDPOINT": endpoint,
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "GOOGLE_BASE_URL": endpoint,
        **{f"GCE_METADATA_{name}": endpoint.removeprefix("http://") for name in ("HOST", "IP", "ROOT")},
        "GOOGLE_BEARER_TOKEN": SECRET,
    }


@contextmanager
def serving(home, bucket):
    """Yields the endpoint, once `bucket` takes objects."""
    with ExitStack() as probes:
        ports = {
            f"{service}.{kind}": probes.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for service in _SERVICES
            for kind in ("port", "port.grpc")
        }
    user = {"name": "tests", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (home / "s3.json").write_text(json.dumps({"identities": [user]}))
    flags = {
        **ports,
        **dict.fromkeys(("ip", "ip.bind", "s3.ip.bind"), "127.0.0.1"),
        **{f"{service}.localSocket": f"{service}.sock" for service in ("filer", "s3")},
        "dir": ".",
        "s3.config": "s3.json",
        "s3.port.iceberg": 0,
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 256,
        "volume.max": 8,
        "volume.minFreeSpace": "10MiB",
    }
    command = ["weed", "server", "-s3", *(f"-{name}={value}" for name, value in flags.items())]
    one_volume = {**os.environ, "WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}  # Each takes seconds to make.
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(command, cwd=home, env=one_volume, stdout=log, stderr=log) as weed,
    ):
        try:
            endpoint = f"http://127.0.0.1:{ports['s3.port']}"
            assert _takes_objects(endpoint, bucket), (home / "log").read_text()
            yield endpoint
        finally:
            weed.kill()
            for service in _SERVICES:
                Path(f"/tmp/seaweedfs-{service}-grpc-{ports[f'{service}.port.grpc']}.sock").unlink(True)


def mark_folder(address):
    """Writes the empty object whose key ends with a slash, as a console does. obstore cannot."""
    url = f"{os.environ['AWS_ENDPOINT_URL']}/{address.bucket}/{quote(address.key)}/"
    signing = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{KEY}:{SECRET}", "--noproxy", "*"]
    subprocess.run(
        ["curl", "--fail", "--silent", *signing, "-X", "PUT", "-H", "Content-Length: 0", url], check=True
    )


def _takes_objects(endpoint, bucket):
    store = S3Store(
        bucket,
        endpoint=endpoint,
        access_key_id=KEY,
        secret_access_key=SECRET,
        client_options={"allow_http": True},
        retry_config={"max_retries": 0, "retry_timeout": timedelta(seconds=1)},
    )
    for _ in range(600):
        with suppress(obstore.exceptions.BaseError):
            store.put("ready", b"1")  # An administrator's first object makes the bucket.
            return store.put("ready", b"2")  # The second waits until the server has warmed up.
        time.sleep(0.2)
    return None
