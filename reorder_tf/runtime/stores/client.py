"""The connection to a bucket, and its failures in plain words."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from reorder_tf.errors import InputError

_CREDENTIALS = {
    "s3": "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION",
    "gs": "GOOGLE_APPLICATION_CREDENTIALS",
}
_ENDPOINTS = {"s3": "AWS_ENDPOINT_URL", "gs": "GOOGLE_BASE_URL"}
SCHEMES = tuple(_CREDENTIALS)
# obstore panics if one of these variables cannot go into a URL or a header.
_URLS = re.compile("AWS_ENDPOINT(_URL(_S3)?)?|GOOGLE_BASE_URL")
_WORDS = re.compile("AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|(DEFAULT_)?REGION)")
# A wrong setting must show at once. A store that has answered gets half a minute or more to recover.
_HASTY = {"timeout": "10s"}, {"max_retries": 1, "retry_timeout": timedelta(seconds=3)}
_PATIENT = {"timeout": "1h", "read_timeout": "5m"}, {"backoff": {"init_backoff": timedelta(seconds=3)}}

_clients: dict[tuple[str, str], Any] = {}


class StoreError(InputError):
    """A request to a store failed. Unlike `DamageError`, it says nothing about the stored files."""


@contextmanager
def client(scheme: str, bucket: str, key: str) -> Iterator[Any]:
    """Yields obstore's client for the bucket. A missing object raises FileNotFoundError."""
    from obstore.exceptions import BaseError

    try:
        if (connected := _clients.get((scheme, bucket))) is None:
            _check_environment()
            next(_connect(scheme, bucket, *_HASTY).list(key, chunk_size=1), None)
            connected = _clients[scheme, bucket] = _connect(scheme, bucket, *_PATIENT)
        yield connected
    except FileNotFoundError:
        raise FileNotFoundError(f"{scheme}://{bucket}/{key} does not exist") from None
    except BaseError as error:
        _clients.pop((scheme, bucket), None)  # Cleaning up then tries hastily, and does not wait as long.
        # obstore's message is not shown, since it may quote the session's token.
        raise StoreError(f"Cannot use {scheme}://{bucket}/{key}: {_cause(str(error), scheme)}") from None


def _check_environment() -> None:
    for name, value in os.environ.items():
        if _URLS.fullmatch(name) and not re.fullmatch(r"https?://[!-~]+", value):
            raise StoreError(f"{name} must be a URL, such as https://store.example.org:9000.")
        if _WORDS.fullmatch(name) and not re.fullmatch("[!-~]*", value):
            raise StoreError(f"{name} holds a space, a line's end or a letter beyond ASCII. Remove it.")


def _connect(scheme: str, bucket: str, timeouts: Any, retries: Any) -> Any:
    from obstore.store import from_url

    # Only an endpoint that the user has named can be without TLS.
    options = {"allow_http": True, **timeouts}
    return from_url(f"{scheme}://{bucket}", client_options=options, retry_config=retries)  # type: ignore[call-overload]


def _cause(error: str, scheme: str) -> str:
    credentials, endpoint = _CREDENTIALS[scheme], _ENDPOINTS[scheme]
    if kind := re.search(r"unknown variant `(\w+)`", error):
        return (
            f"Google credentials of the type {kind[1]} cannot be used. "
            f"Set {credentials} to a file of the type service_account or authorized_user."
        )
    if scheme == "gs" and os.environ.get(credentials) and "service account file" in error:
        return f"the file that {credentials} names is missing, or holds no credentials."
    if re.search(r"/latest/api/token|/computeMetadata/|[Cc]redential.* file|service account|Missing ", error):
        return f"there are no usable credentials. Set {credentials}."
    if not (status := re.search(r"status code: (\d+)", error)):
        if "HTTP error" in error:
            return f"the store does not answer. Check the network, and {endpoint}."
        return f"the request failed. Check {endpoint}, {credentials}."
    code = found[1] if (found := re.search(r"<Code>(\w+)</Code>", error)) else f"status {status[1]}"
    if code == "NoSuchBucket":
        return "there is no such bucket. Check its name, or create it."
    if status[1] in ("400", "401", "403"):
        return f"the store refused ({code}). Check {credentials}, and what they allow."
    return f"the store failed ({code}). Repeat the command."
