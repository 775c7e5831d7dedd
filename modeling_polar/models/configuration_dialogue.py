"""What every config shares: a nested backbone, a speaker table and a format version."""

from typing import Any

from transformers import AutoConfig, PreTrainedConfig

FORMAT_VERSION = 1


class DialogueConfig(PreTrainedConfig):
    """
    Args:
        backbone_config: the encoder's own config, such as a `BertConfig`.
        backbone_name: where `from_backbone` took the pretrained weights from.
        max_speakers: rows of the speaker table, besides row 0 for a hidden speaker. Further speakers
            reuse the rows in turn. 0 leaves speaker embeddings out.
        turn_causal: a turn attends to itself and earlier turns only.
        max_tokens: the longest sequence that pipelines and collators give the encoder.
        format_version: the checkpoint format.
    """

    _auto_class = "AutoConfig"
    sub_configs = {"backbone_config": AutoConfig}

    backbone_config: Any = None
    backbone_name: str | None = None
    max_speakers: int = 15
    turn_causal: bool = False
    max_tokens: int = 512
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"this checkpoint has format {self.format_version}, and this code reads formats up to "
                f"{FORMAT_VERSION}: upgrade modeling-polar"
            )
        if not isinstance(self.backbone_config, PreTrainedConfig):
            settings = {"model_type": "bert", **(self.backbone_config or {})}
            self.backbone_config = AutoConfig.for_model(**settings)
        super().__post_init__(**kwargs)
        self.prefer_installed_pipelines()

    def prefer_installed_pipelines(self) -> None:
        """With `custom_pipelines` set, `pipeline` demands remote code even for a task that is registered."""
        if not type(self).__module__.startswith("transformers_modules."):
            self.__dict__.pop("custom_pipelines", None)

    @property
    def hidden_size(self) -> int:
        return int(self.backbone_config.hidden_size)

    def _check_choice(self, name: str, choices: tuple[str, ...]) -> None:
        if getattr(self, name) not in choices:
            raise ValueError(f"{name} is {getattr(self, name)!r}; choose from {', '.join(choices)}")
