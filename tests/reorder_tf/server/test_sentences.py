"""What the page is told of each sentence."""

from tests.reorder_tf.server.stand_in import push


def parts(server, text, model="en-de"):
    (found,) = server.post("/page/sentences", json={"model": model, "q": [text]}).json()
    assert "".join(part["source"] for part in found) == text
    return found


def shown(server, text, model="en-de"):
    found = parts(server, text, model)
    return "".join(part["gap"] if "gap" in part else part["wordings"][0]["text"] for part in found)


def test_each_sentence_has_its_wordings_and_none_has_debris(server):
    first, second = (part["wordings"] for part in parts(server, " Not now.  Go on!") if "gap" not in part)
    assert [(wording["text"], wording["warnings"], wording["links"]) for wording in first] == [
        ("now. Not v1", "", "1-0 0-1"),
        ("now. v1", "untranslated word: Not", "1-0"),
        ("so now. Not v1", "", "1-1 0-2"),
    ]
    assert second[0]["text"] == "on! Go v1"


def test_gaps_stay_but_the_target_decides_the_space_between_sentences(models, start):
    push(models / "en-ja", 2, ("en", "ja"), space="")
    server = start()
    assert shown(server, "<b>One. Two.</b>  Three.\t") == "<b>One. v1 Two. v1</b>  Three. v1\t"
    assert shown(server, "One. Two.", "en-ja") == "One. v2Two. v2"


def test_a_passage_that_is_approved_as_a_whole_stays_whole(models, start):
    push(models / "en-de", 2, memory={"Stop. Go on.": "Halt, und weiter."})
    assert shown(start(), "Stop. Go on. ") == "Halt, und weiter. "
