"""What every config shares: a nested backbone, a speaker table and a format version."""

import dataclasses
import difflib
import warnings
from typing import Any, Self

from huggingface_hub.dataclasses import type_validator
from transformers import AutoConfig, PreTrainedConfig

FORMAT_VERSION = 1
# What transformers and its Trainer add to any config, besides private names and the ids of special tokens.
_STOCK = frozenset(
    {
        "model_type",
        "auto_map",
        "custom_pipelines",
        "name_or_path",
        "num_labels",
        "output_attentions",
        "use_cache",
    }
    | {
        "attn_implementation",
        "experts_implementation",
        "torch_dtype",
        "tie_word_embeddings",
        "finetuning_task",
    }
)


class DialogueConfig(PreTrainedConfig):
    """
    Args:
        backbone_config: the encoder's own config, such as a `BertConfig`.
        backbone_name: where `from_backbone` took the pretrained weights from.
        backbone_revision: the commit of that Hub repository; by default its latest.
        max_speakers: rows of the speaker table, besides row 0 for a hidden speaker. Further speakers
            reuse the rows in turn. 0 leaves speaker embeddings out.
        turn_causal: a turn attends to itself and earlier turns only.
        max_tokens: the longest sequence that pipelines and collators give the encoder.
        format_version: the checkpoint format.
    """

    _auto_class = "AutoConfig"
    sub_configs = {"backbone_config": AutoConfig}
    keys_to_ignore_at_inference = ["hidden_states", "attentions"]

    backbone_config: PreTrainedConfig = None
    backbone_name: str | None = None
    backbone_revision: str | None = None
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
        if unknown := self._unknown(kwargs):
            raise ValueError(self._no_such_setting(unknown[0]))
        if not isinstance(self.backbone_config, PreTrainedConfig):
            settings = {"model_type": "bert", **(self.backbone_config or {})}
            self.backbone_config = AutoConfig.for_model(**settings)
        super().__post_init__(**kwargs)
        if self.id2label and not getattr(self, "label2id", None):
            self.label2id = {label: index for index, label in self.id2label.items()}
        self.prefer_installed_pipelines()

    def __setattr__(self, name: str, value: Any) -> None:
        """A field of ours takes only values of its type, and a whole number will do for a float."""
        field = self.__dataclass_fields__.get(name)
        if field and name not in PreTrainedConfig.__dataclass_fields__ and name not in self.sub_configs:
            try:
                type_validator(name, value, int | float if field.type is float else field.type)
            except TypeError:
                kind = field.type.__name__ if isinstance(field.type, type) else field.type
                raise ValueError(f"{type(self).__name__}.{name} is {value!r}; it takes {kind}") from None
        super().__setattr__(name, value)

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Self | tuple[Self, dict[str, Any]]:
        """A stored config must open, so it keeps a setting that is unknown, with a warning."""
        kind = config_dict.get("model_type", cls.model_type)
        if kind != cls.model_type and "backbone_config" not in config_dict:
            raise ValueError(
                f"this is a plain {kind} model: build on it with `from_backbone`, not `from_pretrained`"
            )
        unknown = {name: config_dict[name] for name in cls._unknown(config_dict)}
        result = super().from_dict({k: v for k, v in config_dict.items() if k not in unknown}, **kwargs)
        for name, value in unknown.items():
            warnings.warn(f"config.json: {cls._no_such_setting(name)}", stacklevel=2)
            setattr(result[0] if isinstance(result, tuple) else result, name, value)
        return result

    @classmethod
    def _unknown(cls, settings: dict[str, Any]) -> list[str]:
        names = settings.keys() - cls.__dataclass_fields__.keys() - _STOCK
        return sorted(name for name in names if not name.startswith("_") and not name.endswith("_token_id"))

    @classmethod
    def _no_such_setting(cls, name: str) -> str:
        near = difflib.get_close_matches(name, [field.name for field in dataclasses.fields(cls)], 1)
        return f"{cls.__name__} has no setting {name}" + (f"; did you mean {near[0]}?" if near else "")

    def prefer_installed_pipelines(self) -> None:
        """With `custom_pipelines` set, `pipeline` demands remote code even for a task that is registered."""
        if not type(self).__module__.startswith("transformers_modules."):
            self.__dict__.pop("custom_pipelines", None)

    @property
    def hidden_size(self) -> int:
        return int(self.backbone_config.hidden_size)

    @property
    def head_size(self) -> int:
        """The width of `turn_embeddings`."""
        return self.hidden_size

    def _check_choice(self, name: str, choices: tuple[str, ...]) -> None:
        if getattr(self, name) not in choices:
            raise ValueError(f"{name} is {getattr(self, name)!r}; choose from {', '.join(choices)}")
