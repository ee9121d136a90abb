PREDICT = "/v1/models/en-de:predict"


def test_status(server):
    state = {"version": "1", "state": "AVAILABLE", "status": {"error_code": "OK", "error_message": ""}}
    for path in "/v1/models/en-de", "/v1/models/en-de/versions/1":
        assert server.get(path).json() == {"model_version_status": [state]}
    for path in "/v1/models/other", "/v1/models/en-de/versions/2":
        assert server.get(path).status_code == 404


def test_rows_and_columns(server):
    rows = server.post(PREDICT, json={"instances": ["a b", {"text": "c"}, {"b64": "ZA=="}]}).json()[
        "predictions"
    ]
    assert [row["translation"] for row in rows] == ["b a v1", "c v1", "d v1"]
    assert set(rows[0]) == {"translation", "score", "status", "origin", "confidence", "warnings"}
    for inputs in ["a b", "c"], {"text": ["a b", "c"]}:
        answer = server.post("/v1/models/en-de/versions/1:predict", json={"inputs": inputs}).json()
        assert answer["outputs"]["translation"] == ["b a v1", "c v1"]


def test_each_row_has_its_own_options(server):
    inputs = {
        "text": ["Save", "b", "c"],
        "beam": [5, 99, 5],
        "length_penalty": [1, 1.5, 1],
        "n_best": [1, 2, 1],
    }
    outputs = server.post(PREDICT, json={"signature_name": "search", "inputs": inputs}).json()["outputs"]
    assert outputs["translations"] == [["Save v1", ""], ["b v1", "v1"], ["c v1", ""]]
    assert outputs["status"] == ["ok", "beam must be from 1 to 16", "ok"]
    without = server.post(PREDICT, json={"signature_name": "search_without_memory", "inputs": inputs}).json()
    assert (outputs["origin"][0], without["outputs"]["origin"][0]) == ("memory", "network")


def test_bad_requests_say_why(server):
    row = {"text": "a", "beam": 2**31, "length_penalty": 1, "n_best": 1}
    for body, status, reason in (
        ({}, 400, "instances or inputs"),
        ({"instances": ["a"], "inputs": ["a"]}, 400, "instances or inputs"),
        ({"instances": [1]}, 400, "text: "),
        ({"instances": [{"b64": "/w=="}]}, 400, "utf-8"),
        ({"instances": [{"text": "a", "beam": 2}]}, 400, "beam: "),
        ({"signature_name": "other", "instances": ["a"]}, 400, "signature_name: "),
        ({"signature_name": "search", "instances": ["a"]}, 400, "beam: Field required"),
        ({"signature_name": "search", "instances": [row]}, 400, "beam: "),
        ({"inputs": {"text": ["a"], "beam": []}}, 400, "one length"),
        ({"inputs": {"text": []}}, 400, "from 1 to"),
        ({"instances": ["a"] * 4097}, 413, "4,096"),
    ):
        answer = server.post(PREDICT, json=body)
        assert (answer.status_code, reason in answer.json()["error"]) == (status, True), answer.text
