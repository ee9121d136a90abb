"""What the translation page asks of the server: each sentence with its wordings, and examples."""

from collections.abc import Callable, Iterator
from typing import Any

import anyio
import regex
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from reorder_tf.formats.messages.search import Answer, is_message
from reorder_tf.formats.placeholders import without_placeholders
from reorder_tf.server import limits
from reorder_tf.server.batching import Call, Queues
from reorder_tf.server.bodies import read_fields
from reorder_tf.server.limits import Refusal
from reorder_tf.server.models import ServedModel
from reorder_tf.text.languages import is_written_in
from reorder_tf.text.rule_table import splitter_for

_WORDINGS = 4
_FAR_LESS_LIKELY = 0.7  # In mean log probability: each piece is half as likely.
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_AFTER_THE_END = regex.compile(r"\p{Sentence_Terminal}\W*\w")


class _Direction(BaseModel):
    model: str
    reverse: bool = False  # From the model's target to its source, where there are only examples.


class _Passages(_Direction):
    q: list[str] = Field(max_length=limits.MAX_TEXTS)


class _Examples(_Direction):
    q: str = ""
    word: str = ""
    in_translation: bool = False  # Whether the `word` is of the language translated into.


async def sentences(request: Request) -> Response:
    """For each passage, its parts in order: sentences, and what stands between them."""
    asked = await read_fields(request, _Passages)
    model = request.state.models.named(asked.model)
    if asked.reverse:
        passages = await anyio.to_thread.run_sync(_cut, asked.q, splitter_for(model.languages[1]).sentences)
        return JSONResponse([list(_parts(*passage, " ", {})) for passage in passages])
    return JSONResponse(await _translated(asked.q, model, request.state.queues))


async def _translated(texts: list[str], model: ServedModel, queues: Queues) -> list[list[dict[str, Any]]]:
    async def search(call: Call, texts: list[str]) -> dict[str, Answer]:
        distinct = list(dict.fromkeys(texts))
        return dict(zip(distinct, await queues.translate(call, distinct), strict=True))

    passages = await anyio.to_thread.run_sync(_cut, texts, model.translator.sentences)
    # The memory may hold a passage as a whole. The cheapest search tells.
    wholes = await search(
        Call(model.search, beam=1), [text.strip() for text, cut in passages if len(cut) > 1]
    )
    remembered = {text for text, answer in wholes.items() if answer.get("origin") in ("memory", "draft")}
    passages = [(text, [text.strip()] if text.strip() in remembered else cut) for text, cut in passages]
    # More wordings than the beam holds would widen the search, and so might change the best.
    call = Call(model.search, n_best=min(_WORDINGS, model.beam))
    answers = await search(call, [sentence for _, cut in passages for sentence in cut])
    described = {sentence: _described(sentence, answer, model) for sentence, answer in answers.items()}
    return [list(_parts(*passage, model.translator.space, described)) for passage in passages]


def _cut(texts: list[str], sentences_of: Callable[[str], list[str]]) -> list[tuple[str, list[str]]]:
    """Each text with its sentences. A message with branches is translated whole."""
    return [(text, [text.strip()] if is_message(text) else sentences_of(text)) for text in texts]


def _parts(text: str, cut: list[str], space: str, described: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A part has its `source`. A sentence has `wordings`, and a gap has the text that replaces it."""
    end = 0
    for number, sentence in enumerate(cut):
        gap = text[end : (start := text.index(sentence, end))]
        yield {"source": gap, "gap": space if number and gap in ("", " ") else gap}
        yield {"source": sentence, "wordings": [], **described.get(sentence, {})}
        end = start + len(sentence)
    yield {"source": text[end:], "gap": text[end:]}


def _described(sentence: str, answer: Answer, model: ServedModel) -> dict[str, Any]:
    best = {name: answer.get(name) for name in ("links", "warnings", "confidence")}
    if _is_in_another_script(sentence, answer, model.languages[0]):
        wordings = [{**best, "text": answer["translation"], "warnings": "another script", "confidence": 0}]
    else:
        others = (_wording(answer, rank) for rank in _worth_showing(answer))
        wordings = [{**best, "text": answer["translation"]}, *others]
    return {name: answer.get(name, "") for name in ("origin", "words", "order")} | {"wordings": wordings}


def _wording(answer: Answer, rank: int) -> dict[str, Any]:
    text = answer["translations"][rank]
    if "all_warnings" not in answer:  # An export of 0.3.0 or earlier checks only its best.
        return {"text": text, "warnings": "unchecked wording"}
    links, warnings, confidence = (
        answer[name][rank] for name in ("all_links", "all_warnings", "confidences")
    )
    return {"text": text, "links": links, "warnings": warnings, "confidence": confidence}


def _worth_showing(answer: Answer) -> Iterator[int]:
    """The ranks of the likely wordings that differ in more than punctuation, and do not run on."""
    best = answer["translation"]
    shown = {regex.sub(r"[\s\p{P}]", "", best)}
    for rank, (text, score) in enumerate(zip(answer["translations"], answer["scores"], strict=True)):
        letters = regex.sub(r"[\s\p{P}]", "", text)
        runs_on = len(_AFTER_THE_END.findall(text)) > len(_AFTER_THE_END.findall(best))
        if text and letters not in shown and not runs_on and score > answer["score"] - _FAR_LESS_LIKELY:
            shown.add(letters)
            yield rank


def _is_in_another_script(sentence: str, answer: Answer, language: str) -> bool:
    """The export copies words in a foreign script, as it should for a name, and has no doubt about them."""
    words = _WORD.findall(without_placeholders(sentence))
    copied = [word for word in words if word in answer["translation"]]
    foreign = [word for word in copied if is_written_in(language, [word]) is False]
    return answer.get("origin") != "memory" and 2 * len("".join(foreign)) > len("".join(words))


async def examples(request: Request) -> Response:
    """For a sentence `q`, similar pairs and a gloss. For a `word`, the pairs that hold it."""
    asked = await read_fields(request, _Examples)
    extras = request.state.models.named(asked.model).extras
    if not (concordance := extras.concordance):
        raise Refusal(403, "This server shows no examples.")
    side = extras.side ^ asked.reverse

    def found() -> dict[str, Any]:
        if asked.word:
            return {"uses": concordance.uses(asked.word, side ^ asked.in_translation)}
        return concordance.examples(asked.q, side)

    return JSONResponse(await anyio.to_thread.run_sync(found))


async def check_key(request: Request) -> Response:
    """Lets the page try a key as soon as it is entered."""
    request.state.access.check_key(request.headers)
    return JSONResponse({"success": True})


ROUTES = [
    Route("/page/sentences", sentences, methods=["POST"]),
    Route("/page/examples", examples, methods=["POST"]),
    Route("/page/key", check_key),
]
