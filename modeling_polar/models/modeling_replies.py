"""`ReplyLinker`: for each message of a log, its parent among the earlier messages, or a new thread.

Shapes: B logs, N messages to link, W the window, C = W + 1 candidates. Candidate `d` lies `d` messages
back, and candidate 0 stands for a new thread.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput, can_return_tuple

from .configuration_replies import ReplyLinkerConfig
from .modeling_dialogue import (
    DialogueEncoder,
    DialoguePreTrainedModel,
    Part,
    Tensors,
    TorchBackend,
    needed,
    wants_layers,
)
from .pipeline_replies import ReplyLinkingPipeline
from .reply_cues import BY_BOT, HAS_BOT
from .reply_features import MESSAGE_DETAILS, MESSAGE_FEATURES, PAIR_DETAILS, PAIR_FEATURES
from .reply_losses import reply_loss
from .reply_ranker import FirstPass, Reading, SecondPass, ThirdPass
from .reply_runner import ReplyRunner, Tokens
from .text_batching import batches_by_length
from .text_tokenizer import TurnTokenizer

_BATCH_TOKENS = 1024


@dataclass
class ReplyLinkerOutput(ModelOutput):
    """`logits` (B, N, C) ranks the candidates; the softmax of `first_logits` is later messages' `history`.

    `addressee_logits` (B, N, C + 1) and `act_logits` (B, N, C, acts) come from `ThirdPass`, if there is one.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    first_logits: Tensor | None = None
    addressee_logits: Tensor | None = None
    act_logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class MessageEncoder(DialogueEncoder):
    """One unit vector per message: the mean of its tokens' states, projected if there is a third pass."""

    config: ReplyLinkerConfig

    def __init__(self, config: ReplyLinkerConfig) -> None:
        super().__init__(config)
        self.projection = nn.Linear(config.hidden_size, config.hidden_size) if config.third_pass else None
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        **unused: Any,
    ) -> Tensor:
        """Messages differ much in length, so those of like length go through the backbone together."""
        words, (real,) = self.embed(input_ids, None, inputs_embeds), needed(attention_mask=attention_mask)
        lengths = (
            (real * torch.arange(1, real.shape[1] + 1, device=real.device)).amax(1).clamp(min=1).tolist()
        )
        vectors, order = [], []
        for batch in batches_by_length(lengths, real.device.type, _BATCH_TOKENS, padding=0.2, slack=1):
            part, mask = (values[batch, : lengths[batch[0]]] for values in (words, real))
            vectors.append(self.pool(self.encode(part, mask.bool()[:, None])[0], mask))
            order += batch
        return torch.cat(vectors)[torch.tensor(order).argsort()]

    def pool(self, states: Tensor, mask: Tensor) -> Tensor:
        vectors = nn.functional.normalize((states * mask[:, :, None]).sum(1), dim=-1)
        return (
            vectors if self.projection is None else nn.functional.normalize(self.projection(vectors), dim=-1)
        )

    def encoder_outputs(self, embeddings: Tensor, visible: Tensor) -> Tensors:
        outputs = super().encoder_outputs(embeddings, visible)
        return outputs | {"vectors": self.pool(outputs["states_0"], visible[:, 0])}


def tokenize_messages(tokenizer: TurnTokenizer, texts: Sequence[str], max_tokens: int) -> list[Tokens]:
    rows = (
        tokenizer.encode_dialogue([{"speaker": 1, "text": text}], layout="mpc", max_length=max_tokens)
        for text in texts
    )
    return [Tokens(row["input_ids"], row["dropped_tokens"]) for row in rows]


class ReplyLinker(DialoguePreTrainedModel):
    """Encodes each message once, then ranks its candidates by text, speakers, time and names."""

    config: ReplyLinkerConfig
    pipeline_class = ReplyLinkingPipeline

    def __init__(self, config: ReplyLinkerConfig) -> None:
        super().__init__(config)
        self.encoder = MessageEncoder(config)
        self.first_pass = FirstPass(config)
        self.second_pass = SecondPass(config)
        self.reading = Reading(config) if config.third_pass else None
        self.third_pass = ThirdPass(config) if config.third_pass else None
        self.post_init()

    def runner(self, tokenizer: TurnTokenizer) -> ReplyRunner:
        """This model as a `ReplyTracker` takes it."""
        tokenize = partial(tokenize_messages, tokenizer, max_tokens=self.config.max_tokens)
        settings = self.config.to_dict()
        return ReplyRunner(TorchBackend(self), tokenize, tokenizer.pad_token_id, settings, self.device.type)

    def parts(self) -> dict[str, Part]:
        window, details = self.config.window, self.config.third_pass

        def example(batch: int, length: int) -> Tensors:
            return {
                "embeddings": torch.zeros(batch, window + length, self.config.hidden_size),
                "message_features": torch.zeros(
                    batch, window + length, MESSAGE_FEATURES + details * MESSAGE_DETAILS
                ),
                "pair_features": torch.zeros(
                    batch, length, window + 1, PAIR_FEATURES + details * PAIR_DETAILS
                ),
                "candidate_speakers": torch.ones(batch, length, window + 1, dtype=torch.long),
                "history": torch.zeros(batch, window, window + 1),
            }

        return super().parts() | {"ranker": Part(self.ranker_outputs, example, int8=False)}

    @can_return_tuple
    def forward(
        self,
        pair_features: Tensor,
        candidate_speakers: Tensor,
        message_features: Tensor,
        embeddings: Tensor | None = None,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        history: Tensor | None = None,
        labels: Tensor | None = None,
        soft_labels: Tensor | None = None,
        replies_only: Tensor | None = None,
        addressee_targets: Tensor | None = None,
        act_targets: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        **options: Any,
    ) -> ReplyLinkerOutput:
        """
        Args:
            pair_features, candidate_speakers: (B, N, C, features) and (B, N, C), from `reply_features`.
            message_features: (B, up to W + N, features), for the N messages and those before them.
            embeddings: their vectors from `encoder`; or else `input_ids` and `attention_mask`, both
                (B, up to W + N, tokens).
            history: (B, up to W, C) first-pass probabilities of the messages before the N.
            labels: (B, N, C), 1 on each gold parent. A message with none adds no loss.
            soft_labels: (B, N, C), a teacher's probabilities for some of those messages, and 0 for the rest.
            replies_only: (B, N), true where a label only says which parent, and not whether there is one.
            addressee_targets, act_targets: (B, N, C + 1) and (B, N, acts), 1 on each possible answer.
            inputs_embeds: (B, up to W + N, tokens, size), in place of `input_ids`.
        """
        layers: dict[str, Any] = {}
        if embeddings is None:
            if (input_ids is None and inputs_embeds is None) or attention_mask is None:
                raise ValueError("give `embeddings`, or `input_ids` and `attention_mask`")
            words, mask = self.encoder.embed(input_ids, None, inputs_embeds), attention_mask.flatten(0, 1)
            vectors = self.encoder(attention_mask=mask, inputs_embeds=words.flatten(0, 1))
            embeddings = vectors.unflatten(0, words.shape[:2])
            if wants_layers(options):
                layers = self.encoder.layer_outputs(words.flatten(0, 1), mask.bool()[:, None], options)
        window = self.config.window

        def in_front(values: Tensor, length: int = window + pair_features.shape[1]) -> Tensor:
            return nn.functional.pad(values, (0, 0, length - values.shape[1], 0))

        if history is None:
            history = torch.zeros(len(embeddings), 0, window + 1, device=embeddings.device)
        ranked: dict[str, Any] = self.run_part(
            "ranker",
            embeddings=in_front(embeddings).to(self.dtype),
            message_features=in_front(message_features).to(self.dtype),
            pair_features=pair_features.to(self.dtype),
            candidate_speakers=candidate_speakers,
            history=in_front(history, window),
        )
        if labels is None:
            return ReplyLinkerOutput(**ranked, **layers)
        loss = reply_loss(ranked, labels, soft_labels, replies_only, addressee_targets, act_targets)
        return ReplyLinkerOutput(loss, **ranked, **layers)

    def rank(
        self, embeddings: Tensor, own: Tensor, pairs: Tensor, speakers: Tensor, history: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The final and the first scores alone of `ranker_outputs`."""
        outputs = self.ranker_outputs(embeddings, own, pairs, speakers, history)
        return outputs["logits"], outputs["first_logits"]

    def ranker_outputs(
        self,
        embeddings: Tensor,
        message_features: Tensor,
        pair_features: Tensor,
        candidate_speakers: Tensor,
        history: Tensor,
    ) -> Tensors:
        """The "ranker" part: the scores, from the inputs of `forward` padded to W earlier messages."""
        speakers = candidate_speakers
        messages, details = (
            self.reading(embeddings, message_features, pair_features) if self.reading else (None, 0)
        )
        first, states, cosine = self.first_pass(
            embeddings, message_features, pair_features, speakers, details
        )
        links = torch.cat([history, first.detach().softmax(-1) * (speakers > 0)], 1)
        second, states = self.second_pass(states, first, links, speakers, cosine)
        if self.third_pass is None:
            return {"logits": second, "first_logits": first}
        own = message_features[:, self.config.window :, MESSAGE_FEATURES:]
        bot_listens = own[..., HAS_BOT] > own[..., BY_BOT]
        logits, addressees, acts = self.third_pass(states, second, messages, speakers, bot_listens)
        return {"logits": logits, "first_logits": first, "addressee_logits": addressees, "act_logits": acts}
