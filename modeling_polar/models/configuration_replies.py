"""The config of `ReplyLinker`."""

from .configuration_dialogue import DialogueConfig


class ReplyLinkerConfig(DialogueConfig):
    """
    Args:
        window: how many earlier messages are candidates for a parent. System messages do not count.
        max_tokens: how much of a message the encoder reads.
        ranker_size: the width of the ranking network.
        text_size: the width to which message embeddings are reduced.
        dropout: on the message embeddings.
        third_pass: also learn each message's addressee and act, and read finer cues. Without it, the
            addressee follows from the parent, and there is no act.
        temperature: the reported odds of parents and addressees come from their scores divided by this.
    """

    model_type = "reply-linker"
    keys_to_ignore_at_inference = [
        *DialogueConfig.keys_to_ignore_at_inference,
        "first_logits",
        "addressee_logits",
        "act_logits",
    ]

    max_speakers: int = 0
    max_tokens: int = 64
    window: int = 50
    ranker_size: int = 128
    text_size: int = 32
    dropout: float = 0.2
    third_pass: bool = False
    temperature: float = 1.0
