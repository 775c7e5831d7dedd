"""What the pipelines share: conversations in, whole batches through the model, plain values out."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from transformers import Pipeline

Conversation = list[dict[str, Any]]


class ConversationPipeline(Pipeline):
    """Takes one conversation (a list of `{speaker, text}`), or a list, generator or dataset of them.

    A subclass names its `TASK` and implements `run`. A row of a dataset holds its conversation under
    `messages`, and may hold the options named in `ROW_OPTIONS`.
    """

    TASK: str
    OPTIONS: tuple[str, ...] = ()
    ROW_OPTIONS: tuple[str, ...] = ()

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_feature_extractor = _load_video_processor = False

    def __call__(self, inputs: Any, *, batch_size: int | None = None, **options: Any) -> Any:
        options = self._forward_params | self._sanitize_parameters(**options)[1]
        size = batch_size or self._batch_size or 1
        if isinstance(inputs, str | bytes) or not isinstance(inputs, Iterable):
            raise ValueError('give a conversation as a list of {"speaker": ..., "text": ...} messages')
        is_list = isinstance(inputs, list | tuple)
        if isinstance(inputs, Mapping) or (is_list and _is_conversation(inputs)):
            return next(self._results([inputs], 1, options))
        results = self._results(inputs, size, options)
        return list(results) if is_list else results

    def run(self, conversations: list[Conversation], options: list[dict[str, Any]]) -> list[Any]:
        """The result for each conversation of a batch, given each one's options."""
        raise NotImplementedError

    def preprocess(self, item: Any) -> tuple[Conversation, dict[str, Any]]:
        """Check one conversation, give each message an id, and take the options from its row."""
        row = item if isinstance(item, Mapping) else {"messages": item}
        if not isinstance(row.get("messages"), list | tuple):
            raise ValueError("a conversation is a list of messages, or a row with such a list as `messages`")
        conversation = []
        for index, message in enumerate(row["messages"]):
            if not (
                isinstance(message, Mapping) and "speaker" in message and isinstance(message.get("text"), str)
            ):
                raise ValueError(f"message {index} needs a `speaker` and a `text` that is a string")
            conversation.append({**message, "id": str(index if message.get("id") is None else message["id"])})
        return conversation, {name: row[name] for name in self.ROW_OPTIONS if row.get(name) is not None}

    def postprocess(self, result: Any) -> Any:
        return result

    def _results(self, items: Iterable[Any], size: int, options: dict[str, Any]) -> Iterator[Any]:
        prepared = map(self.preprocess, items)
        while batch := list(islice(prepared, size)):
            yield from map(self.postprocess, self.forward(batch, **options))

    def _forward(self, batch: list[tuple[Conversation, dict[str, Any]]], **options: Any) -> list[Any]:
        return self.run([conversation for conversation, _ in batch], [options | own for _, own in batch])

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := sorted(options.keys() - {*self.OPTIONS, "num_workers", "dtype"}):
            raise TypeError(f"the {self.TASK} pipeline has no option {unknown[0]}")
        return {}, {name: options[name] for name in self.OPTIONS if name in options}, {}


def _is_conversation(items: Any) -> bool:
    return not items or (isinstance(items[0], Mapping) and "messages" not in items[0])
