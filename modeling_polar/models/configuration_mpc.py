"""The config for MPC-BERT (Gu et al., 2021)."""

from typing import Any

from .configuration_dialogue import DialogueConfig

OBJECTIVES = ("rur", "iss", "pcd", "msur", "snd", "mlm", "nsp")


class MpcBertConfig(DialogueConfig):
    """
    Args:
        max_speakers: 0 gives the paper's plain BERT baseline.
        turn_causal: also lets response selection encode a context once for all its candidates.
        max_turns: the most turns that the model reads at once.
        max_turn_tokens: the most tokens read of one turn.
        objectives: the pre-training objectives to build heads for. `["mlm", "nsp"]` gives SA-BERT.
        pointer_margin: the margin of pointer consistency distinction (Eq. 6).
        gift: scale attention by the reply links between turns (Gu et al., 2023). For fine-tuning only.
        pooling: what stands for a turn: its "cls" token, as in the paper, or the "mean" of its tokens,
            which a sentence encoder needs far fewer steps to learn from.
        speaker_init_range: the standard deviation with which a new speaker table starts.
        turn_layers: 0 is the paper's encoder. With more, the backbone reads each turn alone, and this many
            small layers relate the turns. A frozen backbone then reads a turn once, however often it is used.
        turn_size, pair_size: those layers' width for a turn, and for a pair of turns.
        turn_dropout: on the backbone's vectors, as they enter those layers.
    """

    model_type = "mpc-bert"
    keys_to_ignore_at_inference = [
        *DialogueConfig.keys_to_ignore_at_inference,
        "reply_logits",
        "speaker_logits",
        *(f"{name}_loss" for name in OBJECTIVES),
    ]

    max_tokens: int = 230
    max_turns: int = 7
    max_turn_tokens: int = 128
    objectives: list[str] | tuple[str, ...] = OBJECTIVES
    pointer_margin: float = 0.4
    gift: bool = False
    pooling: str = "cls"
    speaker_init_range: float = 0.0
    turn_layers: int = 0
    turn_size: int = 64
    pair_size: int = 32
    turn_dropout: float = 0.3

    def __post_init__(self, **kwargs: Any) -> None:
        self._check_choice("pooling", ("cls", "mean"))
        if not self.objectives or not set(self.objectives) <= set(OBJECTIVES):
            raise ValueError(
                f"objectives is {self.objectives!r}; choose one or more of {', '.join(OBJECTIVES)}"
            )
        self.objectives = [name for name in OBJECTIVES if name in self.objectives]
        if self.max_turns < 2 or self.max_turn_tokens < 1:
            raise ValueError("max_turns must be 2 or more, and max_turn_tokens 1 or more")
        if self.max_tokens < 4 * self.max_turns:
            raise ValueError(f"{self.max_turns} turns need max_tokens of {4 * self.max_turns} or more")
        if self.turn_layers and (self.gift or self.pooling != "mean"):
            raise ValueError("turn_layers needs `pooling: mean`, and does not go with GIFT")
        super().__post_init__(**kwargs)

    @property
    def head_size(self) -> int:
        return self.turn_size if self.turn_layers else self.hidden_size
