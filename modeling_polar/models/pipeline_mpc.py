"""The `addressee-recognition`, `speaker-identification` and `response-selection` pipelines."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from transformers.utils import logging

from .mpc_inputs import Window
from .mpc_prediction import MpcPredictor
from .pipeline_conversation import Conversation, ConversationPipeline
from .text_mentions import addressed_names, strip_address

logger = logging.get_logger(__name__)

# A speaker who is none of the named ones.
_UNKNOWN = "\0"


class MpcPipeline(ConversationPipeline):
    """Shows the model a message with the turns before it, `max_turns` in all, without their leading names."""

    @contextmanager
    def _predictor(self) -> Iterator[MpcPredictor]:
        predictor = MpcPredictor(self.model, self.tokenizer)
        yield predictor
        if predictor.left_out:
            logger.warning(
                f"Left out {predictor.left_out} tokens at the ends of long messages; the model's config sets "
                "`max_turn_tokens` and `max_tokens`."
            )

    def _window(self, turns: Conversation, end: int) -> Window:
        first = max(end - self.model.config.max_turns, 0)
        return [{**turn, "reply_to": max(turn["reply_to"] - first, -1)} for turn in turns[first:end]]


class AddresseeRecognitionPipeline(MpcPipeline):
    """Returns `{id, addressee, addressee_score, addressee_source}` for each message, never looking ahead.

    The source is `platform` for a `reply_to` that names another's message, `mention`, or else `model`. The
    addressee is null when no other speaker is among the recent turns.
    """

    TASK = "addressee-recognition"

    def run(self, conversations: list[Conversation], options: list[dict[str, Any]]) -> list[Any]:
        results: list[list[dict[str, Any]]] = []
        undecided, windows = [], []
        for conversation in conversations:
            unknown = {"addressee": None, "addressee_score": None, "addressee_source": None}
            results.append([{"id": message["id"], **unknown} for message in conversation])
            turns = _read_turns(conversation)
            for index, turn in enumerate(turns):
                result = results[-1][turn["place"]]
                if turn["source"]:
                    result |= _addressee(turns[turn["reply_to"]]["speaker"], 1.0, turn["source"])
                else:
                    undecided.append(result)
                    windows.append(self._window(turns, index + 1))
        with self._predictor() as predictor:
            for result, rankings in zip(undecided, predictor.rank_speakers(windows), strict=True):
                if rankings[-1]:
                    result |= _addressee(*rankings[-1][0], "model")
        return results


class SpeakerIdentificationPipeline(MpcPipeline):
    """Ranks the recent speakers as the author of the last message: `[{speaker, score}, ...]`.

    That message needs no `speaker`, and one that it has is not looked at.
    """

    TASK = "speaker-identification"

    def preprocess(self, item: Any) -> tuple[Conversation, dict[str, Any]]:
        messages = item.get("messages") if isinstance(item, Mapping) else item
        if isinstance(messages, list | tuple) and messages and isinstance(messages[-1], Mapping):
            item = [*messages[:-1], {**messages[-1], "speaker": _UNKNOWN, "kind": "message"}]
        return super().preprocess(item)

    def run(self, conversations: list[Conversation], options: list[dict[str, Any]]) -> list[Any]:
        windows = [self._window(turns, len(turns)) for turns in map(_read_turns, conversations)]
        with self._predictor() as predictor:
            ranked = predictor.rank_speakers(windows)
        return [
            [{"speaker": speaker, "score": round(score, 4)} for speaker, score in rankings[-1]]
            if rankings
            else []
            for rankings in ranked
        ]


class ResponseSelectionPipeline(MpcPipeline):
    """Ranks `candidates`, a list of texts, as the next message: `[{text, index, score}, ...]`.

    Options: `speaker`, who responds (by default the latest speaker other than the last, or else a newcomer);
    and, for GIFT, `reply_to`, the id of the message answered (by default the last).
    """

    TASK = "response-selection"
    OPTIONS = ROW_OPTIONS = ("candidates", "speaker", "reply_to")

    def run(self, conversations: list[Conversation], options: list[dict[str, Any]]) -> list[Any]:
        windows, texts = [], []
        for conversation, own in zip(conversations, options, strict=True):
            candidates = own.get("candidates")
            if not isinstance(candidates, list | tuple) or not all(
                isinstance(text, str) for text in candidates
            ):
                raise ValueError("response selection needs `candidates`, a list of strings")
            turns = _read_turns(conversation)
            windows.append(self._window([*turns, _response_turn(turns, own)], len(turns) + 1))
            names = list(dict.fromkeys(str(turn["speaker"]) for turn in turns))
            texts.append([strip_address(text, names) for text in candidates])
        with self._predictor() as predictor:
            scored = predictor.score_responses(windows, texts)
        results = []
        for own, logits in zip(options, scored, strict=True):
            scores = torch.tensor(logits).sigmoid().tolist()
            order = sorted(range(len(logits)), key=logits.__getitem__, reverse=True)
            results.append(
                [{"text": own["candidates"][i], "index": i, "score": round(scores[i], 4)} for i in order]
            )
        return results


def _read_turns(conversation: Conversation) -> Conversation:
    """The messages that have a speaker, each linked to the turn of another that it replies to or names."""
    turns: Conversation = []
    by_id: dict[str, int] = {}
    latest: dict[str, int] = {}
    for place, message in enumerate(conversation):
        if message["speaker"] is None or message.get("kind") == "system":
            continue
        speaker, text = str(message["speaker"]), message["text"]
        named = [*map(str, message.get("mentions") or ()), *addressed_names(text, latest)]
        links = [(by_id.get(str(message.get("reply_to"))), "platform")]
        links += [(latest.get(name), "mention") for name in named]
        others = (
            link for link in links if link[0] is not None and turns[link[0]]["speaker"] != message["speaker"]
        )
        parent, source = next(others, (-1, None))
        turn = {**message, "text": strip_address(text, latest), "reply_to": parent}
        by_id[message["id"]] = latest[speaker] = len(turns)
        turns.append(turn | {"source": source, "place": place})
    return turns


def _response_turn(turns: Conversation, options: dict[str, Any]) -> dict[str, Any]:
    if not turns:
        raise ValueError("response selection needs at least one message to respond to")
    ids = [turn["id"] for turn in turns]
    if (parent := str(ids[-1] if options.get("reply_to") is None else options["reply_to"])) not in ids:
        raise ValueError(f"reply_to is {parent!r}, which is the id of no message")
    others = (turn["speaker"] for turn in reversed(turns) if turn["speaker"] != turns[-1]["speaker"])
    speaker = next(others, _UNKNOWN) if options.get("speaker") is None else options["speaker"]
    return {"speaker": speaker, "text": "", "reply_to": ids.index(parent)}


def _addressee(speaker: Any, score: float, source: str) -> dict[str, Any]:
    return {"addressee": speaker, "addressee_score": round(score, 4), "addressee_source": source}
