"""Configs for CoDiaBERT and POLar (Fei et al., 2022)."""

from typing import Any

from .configuration_dialogue import DialogueConfig

CONVERSATIONAL_ROLES = ("ARG0", "ARG1", "ARG2", "ARG3", "ARG4", "TMP", "LOC", "PRP")


class CoDiaBertConfig(DialogueConfig):
    """The fields of `DialogueConfig`; by default, for two speakers."""

    model_type = "codiabert"

    max_speakers: int = 2


class PolarConfig(CoDiaBertConfig):
    """
    Args:
        roles: the argument labels. Tags are O, then B- and I- for each role.
        turn_causal: true encodes a dialogue once, and the predicate enters after the encoder. False is
            the paper's way: one pass per predicate, which is marked in the input.
        pronoun_speakers: give "I" and "you" the speaker id of whom they mean: the paper's alternative
            to post-training.
        context_turns: how many earlier messages `analyze` shows the model.
        layer_mix: read a learned average of the encoder's layers, not only the last.
        context_layers: BiLSTM layers that tell the nodes about the predicate. With 0 and the paper's
            encoding, the graph reads the encoder's states directly, as in the paper.
        context_size: the width of those layers.
        latent_graph: false leaves the plain tagger.
        gaussian: the width of the predicate-centred Gaussian: "learned", "printed" (one word), or "none"
            for no inducer.
        pruning: sparsify the graph with alpha-entmax.
        gate: mix graph and encoder states with a gate; false adds them.
        graph_size, graph_layers: the width and depth of the GCN.
        edge_size: the width of the vectors from which edges get their parameters.
        dropout: on the input and the output of the layers above the encoder.
        unique_roles: decode at most one argument per role, as the conversational corpora have.
        span_softmax: train and decode with one softmax per role over all spans, in place of one per node
            over the tags. It also gives at most one argument per role.
        outside_penalty: taken from the score of O, or of no span, when decoding; more gives more recall.
        within_sentences: when predicting, cut an argument down to its predicate's English sentence.
        link_pronouns: when predicting, hand the role of an English pronoun to an earlier phrase, by rule.
        pointer_size: the width of the learned pointer from pronouns, gaps and short replies to earlier
            phrases; 0 for none. With a pointer, `link_pronouns` has no effect.
        pointer_dropout: on the pointer's input and within it.
        pointer_exponent: calibrates the pointer, whose probabilities are raised to this power.
        pointer_threshold: the score from which a phrase that it points to is taken.
        dictionary_verbs: when predicting, give a Chinese clause in which no predicate is found the verbs
            that jieba's dictionary knows.
    """

    model_type = "polar"
    keys_to_ignore_at_inference = [
        *DialogueConfig.keys_to_ignore_at_inference,
        "logits",
        "predicate_logits",
        "scores",
        "graph",
        "references",
        "reference_scores",
    ]

    roles: list[str] | tuple[str, ...] = CONVERSATIONAL_ROLES
    turn_causal: bool = True
    pronoun_speakers: bool = False
    context_turns: int = 5
    layer_mix: bool = False
    context_layers: int = 2
    context_size: int = 256
    latent_graph: bool = True
    gaussian: str = "learned"
    pruning: bool = True
    gate: bool = True
    graph_size: int = 256
    graph_layers: int = 2
    edge_size: int = 64
    dropout: float = 0.1
    unique_roles: bool = False
    span_softmax: bool = False
    outside_penalty: float = 0.0
    within_sentences: bool = False
    link_pronouns: bool = False
    pointer_size: int = 0
    pointer_dropout: float = 0.2
    pointer_exponent: float = 1.0
    pointer_threshold: float = 0.5
    dictionary_verbs: bool = False

    def __post_init__(self, **kwargs: Any) -> None:
        self.roles = list(self.roles)
        self._check_choice("gaussian", ("learned", "printed", "none"))
        if not self.roles or len(set(self.roles)) != len(self.roles):
            raise ValueError(f"roles must be distinct, and at least one: {self.roles}")
        if self.context_size % 2:
            raise ValueError("context_size must be even: half reads forwards and half backwards")
        super().__post_init__(**kwargs)
