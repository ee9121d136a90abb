import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from dataclasses import replace
from pathlib import Path

import pytest
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from pipelines.store.finished_run import FinishedRun
from reorder_tf import InputError, Translator
from reorder_tf.graph.translation import TranslationGraph
from reorder_tf.serving.export import export_model
from reorder_tf.text.codec import Codec
from tests.stock_tensorflow import WITHOUT_THIS_PACKAGE, assert_the_stock_server_links_every_op, python

CONFIGS = Path(__file__).parents[3] / "saved_models"


def test_a_moved_export_needs_only_tensorflow(demo, translator, tmp_path):
    texts = [demo.test_pairs[0][0], ""]
    moved = shutil.copytree(demo.base / "1", tmp_path / "moved")
    assert str(demo.home).encode() not in (moved / "saved_model.pb").read_bytes()
    oldest = os.environ.get("OLDEST_TENSORFLOW_PYTHON", sys.executable)  # See docs/deploying.md.
    found = python(WITHOUT_THIS_PACKAGE, moved, *texts, executable=oldest)
    assert json.loads(found) == [translator.translate(texts)] * 2


def test_every_op_is_one_that_the_stock_server_links(demo):
    assert_the_stock_server_links_every_op(demo.base / "1")


def test_the_graph_runs_on_one_thread_of_one_device(demo):
    graph = SavedModel.FromString((demo.base / "1/saved_model.pb").read_bytes()).meta_graphs[0].graph_def
    functions = {function.signature.name: function.node_def for function in graph.library.function}
    calls = [node for nodes in functions.values() for node in nodes if "executor_type" in node.attr]
    (name,) = {node.attr["f"].func.name for node in calls if node.attr["executor_type"].s}
    assert {node.device for node in functions[name]} == {"/device:CPU:*"}


def test_the_warm_up_file_holds_a_request_that_each_signature_answers(demo, translator):
    file = demo.base / "1/assets.extra/tf_serving_warmup_requests"
    records = tf.data.TFRecordDataset(str(file)).as_numpy_iterator()
    requests = [PredictionLog.FromString(record).predict_log.request for record in records]
    warmed = {request.model_spec.signature_name for request in requests}
    assert warmed == set(translator._signatures) - {"__saved_model_init_op"}
    for request in requests:
        inputs = {name: tf.make_ndarray(tensor) for name, tensor in request.inputs.items()}
        assert translator._signatures[request.model_spec.signature_name](**inputs)["status"] == [b"ok"]


def test_the_model_config_names_one_model_so_that_no_missing_one_stops_the_server():
    config = text_format.Parse((CONFIGS / "models.config").read_text(), ModelServerConfig())
    assert len(config.model_config_list.config) == 1


def test_rows_keep_their_own_options_when_a_server_merges_them(translator):
    search = translator._signatures["search"]
    rows = {
        "text": ["hat the sees"] * 3,
        "beam": [1, 8, 0],
        "length_penalty": [0.0, 2.0, 1.0],
        "n_best": [1, 4, 1],
    }
    merged = search(**rows)
    for row in range(3):
        alone = search(**{name: values[row : row + 1] for name, values in rows.items()})
        assert merged["translation"][row] == alone["translation"][0]
        assert merged["status"][row] == alone["status"][0]
    assert {len(output) for output in merged.values()} == {3}


def test_an_empty_batch_gives_an_empty_batch(translator):
    outputs = translator._signatures["serving_default"](text=[])
    names = "translation", "score", "status", "origin", "confidence", "warnings"
    assert {name: len(output) for name, output in outputs.items()} == dict.fromkeys(names, 0)


def test_an_ensemble_of_a_model_with_itself_equals_that_model(trained, tmp_path):
    export_model({"one": trained, "again": trained}, tmp_path)
    texts = ["We sold the old lamp.", "hat the sees garden"]
    ours = Translator.load(tmp_path).search(texts)
    graph = TranslationGraph(trained.codec, trained.preorderer, [trained.network])  # It too has no check.
    alone = graph.best(tf.constant(texts), beam=5, length_penalty=1.0)
    assert [row["translation"].encode() for row in ours] == list(alone["translation"].numpy())
    assert [row["score"] for row in ours] == pytest.approx(alone["score"].numpy(), abs=1e-4)


def test_members_with_other_vocabularies_are_refused_by_name(trained, tmp_path):
    codec = Codec.train((trained.codec.source.rules, trained.codec.target.rules), [" a"], [" b"], 20)
    with pytest.raises(InputError, match="odd and one have different vocabularies"):
        export_model({"one": trained, "odd": replace(trained, codec=codec)}, tmp_path)


@pytest.mark.skipif(not shutil.which("tensorflow_model_server"), reason="needs tensorflow_model_server")
def test_the_model_server_answers_over_rest(demo, translator, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    batching = CONFIGS / "batching.config"
    flags = ["--port=0", f"--grpc_socket_path={tmp_path}/grpc", f"--rest_api_port={port}", "--model_name=m"]
    flags += [f"--model_base_path={shutil.copytree(demo.base, tmp_path / 'm')}", "--enable_batching"]
    texts = [demo.test_pairs[0][0]]
    with subprocess.Popen(
        ["tensorflow_model_server", *flags, f"--batching_parameters_file={batching}"]
    ) as server:
        try:
            answer = post_when_up(f"http://127.0.0.1:{port}/v1/models/m:predict", {"instances": texts})
        finally:
            server.kill()
    assert [row["translation"] for row in answer["predictions"]] == translator.translate(texts)


def post_when_up(url, body):
    for _ in range(120):
        try:
            return json.load(urllib.request.urlopen(url, json.dumps(body).encode()))
        except OSError:
            time.sleep(0.5)
    raise AssertionError("the server never answered")


def test_an_export_recalls_its_training_pairs_and_no_dev_or_test_reference(demo, translator):
    corpus = FinishedRun(demo.workdir).corpus
    files = b"".join(path.read_bytes() for path in (demo.base / "1").rglob("*") if path.is_file())
    sources, approved = zip(*corpus.pairs("train")[:200], strict=True)
    assert translator.translate(sources) == list(approved)
    held = [pair for split in ("dev", "test") for pair in corpus.pairs(split)]
    assert len(held) > 200
    assert "memory" not in {answer["origin"] for answer in translator.search([source for source, _ in held])}
    assert not [text for text in (*approved, *(target for _, target in held)) if text.encode() in files]
