"""The `reply-linking` pipeline."""

from typing import Any

from .pipeline_conversation import Conversation, ConversationPipeline
from .reply_tracker import ReplyTracker


class ReplyLinkingPipeline(ConversationPipeline):
    """Returns each message's `id`, `reply_to`, `addressee` and `thread`, with their scores.

    Messages may carry `timestamp`, `reply_to`, `mentions`, `thread` and `kind`. The unit of batching is
    the message: those of one conversation go through the encoder together.
    """

    TASK = "reply-linking"

    def run(self, conversations: list[Conversation], options: list[dict[str, Any]]) -> list[Any]:
        runner = self.model.runner(self.tokenizer)
        return [
            [
                {"id": message["id"], **fields}
                for message, fields in zip(messages, ReplyTracker(runner).link(messages), strict=True)
            ]
            for messages in conversations
        ]
