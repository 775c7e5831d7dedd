"""Follows one channel with a `ReplyLinker`, a message or a batch at a time, in bounded memory."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .reply_cues import CueReader, Cues, is_system
from .reply_features import reply_features
from .text_batching import batches_by_length

# How many messages back a platform's reply still finds its parent's speaker and thread.
MEMORY = 20_000
_CHUNK = 256
_BATCH_TOKENS = 1024

Audience = dict[str | None, float]


@dataclass(slots=True)
class Linked:
    """A message that later ones may answer. `audience` has each addressee's odds; None is the room."""

    id: str
    speaker: str | None
    thread: str
    audience: Audience
    in_side_thread: bool = False


def tokenize_messages(tokenizer: Any, texts: Sequence[str], max_tokens: int) -> list[dict[str, Any]]:
    return [
        tokenizer.encode_dialogue([{"speaker": 1, "text": text}], layout="mpc", max_length=max_tokens)
        for text in texts
    ]


def pad_messages(tokenizer: Any, encodings: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
    rows = [torch.tensor(encoding["input_ids"]) for encoding in encodings]
    input_ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=tokenizer.pad_token_id)
    lengths = torch.tensor([len(row) for row in rows])
    return {
        "input_ids": input_ids,
        "attention_mask": (torch.arange(input_ids.shape[1]) < lengths[:, None]).long(),
    }


@torch.no_grad()
def embed_messages(model: Any, tokenizer: Any, encodings: Sequence[Mapping[str, Any]]) -> Tensor:
    """(messages, size) vectors, computed in batches of similar length."""
    vectors = torch.empty(len(encodings), model.config.hidden_size, device=model.device)
    lengths = [len(encoding["input_ids"]) for encoding in encodings]
    for batch in batches_by_length(lengths, model.device, _BATCH_TOKENS, padding=0.15, slack=1):
        inputs = pad_messages(tokenizer, [encodings[index] for index in batch])
        vectors[batch] = model.encoder(
            **{name: value.to(model.device) for name, value in inputs.items()}
        ).float()
    return vectors


class ReplyTracker:
    """The state of one channel. The model is only read, so many trackers can share it."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        window = model.config.window
        self.reader = CueReader()
        self.known: dict[str, Linked] = {}
        self._order: deque[str] = deque()
        self._thread_ends: dict[str, Linked] = {}
        self._recent: deque[Linked] = deque(maxlen=window)
        self._cues: list[Cues] = []
        self._embeddings = torch.zeros(0, model.config.hidden_size, device=model.device)
        self._history = torch.zeros(0, window + 1, device=model.device)

    def link(self, messages: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """The reply fields of the next messages, each of which has an `id`, a `speaker` and a `text`."""
        results = []
        for start in range(0, len(messages), _CHUNK):
            chunk = messages[start : start + _CHUNK]
            spoken = iter(self._rank([message for message in chunk if not is_system(message)]))
            for message in chunk:
                if is_system(message):
                    self._remember(Linked(message["id"], None, message["id"], {None: 1.0}))
                    results.append(_fields(None, 1.0, "model", self.known[message["id"]]))
                else:
                    results.append(self._attach(message, *next(spoken)))
        return results

    @torch.inference_mode()
    def _rank(self, messages: Sequence[Mapping[str, Any]]) -> list[tuple[Cues, list[float], int]]:
        """Each message's cues, its candidates' probabilities, and how many of its tokens went unread."""
        if not messages:
            return []
        config, device = self.model.config, self.model.device
        new = [self.reader.read(message) for message in messages]
        encodings = tokenize_messages(self.tokenizer, [cue.text for cue in new], config.max_tokens)
        cues = self._cues + new
        embeddings = torch.cat([self._embeddings, embed_messages(self.model, self.tokenizer, encodings)])
        features = reply_features(cues, config.window, len(self._cues))
        inputs = {name: torch.from_numpy(value)[None].to(device) for name, value in features.items()}
        output = self.model(**inputs, embeddings=embeddings[None], history=self._history[None])
        self._cues = cues[-config.window :]
        self._embeddings = embeddings[-config.window :].clone()
        self._history = torch.cat([self._history, output.first_logits[0].softmax(-1)])[
            -config.window :
        ].clone()
        dropped = [encoding["dropped_tokens"] for encoding in encodings]
        return list(zip(new, output.logits[0].double().softmax(-1).tolist(), dropped, strict=True))

    def _attach(
        self, message: Mapping[str, Any], cues: Cues, probabilities: list[float], dropped: int
    ) -> dict[str, Any]:
        name, speaker = message["id"], message["speaker"]
        thread = None if message.get("thread") is None else str(message["thread"])
        platform = message.get("reply_to") is not None and str(message["reply_to"]) != name
        if platform:
            gone = Linked(str(message["reply_to"]), None, str(message["reply_to"]), {None: 1.0})
            choices: list[tuple[Linked | None, float]] = [(self.known.get(gone.id, gone), 1.0)]
        else:
            choices = self._allowed(name, thread, probabilities)
        total = sum(weight for _, weight in choices)
        parent, score = _likeliest(choices)

        audience: Audience = defaultdict(float)
        for candidate, weight in choices:
            # Someone who continues their own message is still talking to the same person.
            inherited = (
                candidate.audience
                if candidate and candidate.speaker == speaker
                else {candidate.speaker if candidate else None: 1.0}
            )
            for person, share in inherited.items():
                audience[person] += share * weight / total
        if cues.addressed and (message.get("mentions") or not platform):
            audience = {max(cues.addressed, key=lambda person: audience.get(person, 0)): 1.0}

        root = thread or (parent.thread if parent else name)
        linked = Linked(
            name, speaker, root, {p: s for p, s in audience.items() if s >= 1e-3}, thread not in (None, name)
        )
        self._recent.appendleft(linked)
        self._remember(linked)
        if thread:
            self._thread_ends[thread] = linked
        fields = _fields(parent, score / total, "platform" if platform else "model", linked)
        if dropped:
            fields["left_out"] = [
                f"replies: only the first {self.model.config.max_tokens - 2} tokens were read"
            ]
        return fields

    def _allowed(
        self, name: str, thread: str | None, probabilities: list[float]
    ) -> list[tuple[Linked | None, float]]:
        """The parents that a platform's threads leave open, with their weights."""
        if thread == name:
            return [(None, 1.0)]
        earlier = [(linked, p + 1e-12) for linked, p in zip(self._recent, probabilities[1:], strict=False)]
        if thread is None:
            return [
                (None, probabilities[0] + 1e-12),
                *(choice for choice in earlier if not choice[0].in_side_thread),
            ]
        fallback = (
            self._thread_ends.get(thread)
            or self.known.get(thread)
            or Linked(thread, None, thread, {None: 1.0})
        )
        inside: list[tuple[Linked | None, float]] = [
            (linked, weight)
            for linked, weight in earlier
            if thread == (linked.thread if linked.in_side_thread else linked.id)
        ]
        return inside or [(fallback, 1.0)]

    def _remember(self, linked: Linked) -> None:
        self.known[linked.id] = linked
        self._order.append(linked.id)
        old = self.known.pop(self._order.popleft(), None) if len(self._order) > MEMORY else None
        if old and self._thread_ends.get(old.thread) is old:
            del self._thread_ends[old.thread]


def _likeliest(choices: Sequence[tuple[Linked | None, float]]) -> tuple[Linked | None, float]:
    """The likeliest parent in the likeliest thread, as a thread's messages split its odds among them."""
    threads: dict[str | None, float] = defaultdict(float)
    for parent, weight in choices:
        threads[parent.thread if parent else None] += weight
    return max(choices, key=lambda choice: (threads[choice[0].thread if choice[0] else None], choice[1]))


def _fields(parent: Linked | None, score: float, source: str, linked: Linked) -> dict[str, Any]:
    addressee = max(linked.audience, key=linked.audience.__getitem__)
    return {
        "reply_to": parent.id if parent else None,
        "reply_score": round(score, 4),
        "reply_source": source,
        "addressee": addressee,
        "addressee_score": round(linked.audience[addressee], 4),
        "thread": linked.thread,
    }
