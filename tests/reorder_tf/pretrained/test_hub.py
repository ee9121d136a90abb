import json

import httpx2
import pytest
from huggingface_hub import errors

from reorder_tf.errors import InputError
from reorder_tf.pretrained.encoder import SHORT_NAMES, find_encoder, open_encoder
from tests.tiny_encoder import write_encoder

COMMIT = "c0ffee" * 6 + "c0de"


@pytest.fixture
def folder(tmp_path):
    return write_encoder(tmp_path / COMMIT, [("cat", "Katze")])


@pytest.fixture
def hub(monkeypatch, folder):
    """Serves `folder` under any name, and notes each file and revision that is asked for."""
    asked = []

    def download(name, file, revision):
        asked.append((file, revision))
        if not (folder / file).exists():
            raise errors.EntryNotFoundError(file)
        return str(folder / file)

    def cached(name, file, revision):
        return str(folder / file) if any(file == name for name, _ in asked) else None

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", cached)
    yield asked
    open_encoder.cache_clear()


def test_a_short_name_is_fetched_once_at_its_revision(hub, capsys):
    open_encoder.cache_clear()
    found = find_encoder("labse")
    assert {revision for _, revision in hub} == {SHORT_NAMES["labse"].revision}
    assert "Fetching the encoder sentence-transformers/LaBSE" in capsys.readouterr().err
    fetched = len(hub)
    open_encoder.cache_clear()
    assert find_encoder("sentence-transformers/LaBSE") == found
    assert len(hub) == fetched


def test_a_hub_name_is_pinned_to_the_commit_that_it_had(hub):
    assert find_encoder("someone/encoder").revision == COMMIT


def test_a_model_of_another_kind_is_refused_before_its_weights_are_fetched(hub, folder):
    (folder / "config.json").write_text(json.dumps({"model_type": "t5"}))
    with pytest.raises(InputError, match="its model_type is t5"):
        find_encoder("someone/encoder")
    assert hub == [("config.json", "main")]


def test_pickled_weights_are_never_asked_for(hub, folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="safetensors"):
        find_encoder("someone/encoder")
    assert "pytorch_model.bin" not in dict(hub)


def test_a_download_that_breaks_off_is_bad_input(hub, monkeypatch):
    def broken(*_, **__):
        raise httpx2.ReadError("Connection reset")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", broken)
    with pytest.raises(InputError, match="Cannot fetch"):
        find_encoder("someone/encoder")


@pytest.mark.parametrize("given", ["", "labs", "/no/such/folder", "models/mistyped"])
def test_what_is_no_name_and_no_folder_is_not_sent_to_the_hub(hub, given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    with pytest.raises(InputError, match="There is no encoder"):
        find_encoder(given)
    assert not hub


def test_a_folder_that_has_changed_is_another_encoder(folder):
    first = find_encoder(str(folder))
    write_encoder(folder, [("cat", "Katze")], seed=1)
    assert find_encoder(str(folder)).revision != first.revision
    with pytest.raises(InputError, match="has changed"):
        open_encoder(first)


@pytest.mark.parametrize("name", ["config.json", "modules.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_file_is_bad_input(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged"):
        find_encoder(str(folder))
