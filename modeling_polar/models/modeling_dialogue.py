"""The encoder under every model: any backbone, plus speaker embeddings and turn-causal attention."""

import copy
import inspect
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self, cast

import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedConfig, PreTrainedModel
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutput
from transformers.models.auto.auto_factory import _get_model_class
from transformers.utils import logging

from .configuration_dialogue import DialogueConfig
from .pipeline_conversation import ConversationPipeline
from .text_backend import Arrays, Backend, Batch, Result, side_by_side
from .text_inheritance import Weights, inherit
from .text_starters import add_starter_weights, in_backbone, starter_folder, stored_config

IGNORE = -100


class ZeroEmbedding(nn.Embedding):
    """A table that starts at zero, so that adding it leaves a pretrained encoder as it was."""


class Constant(nn.Module):
    """A learned tensor with a fixed start. Being a module, it is saved with adapters and re-initialised."""

    def __init__(self, start: float, *shape: int) -> None:
        super().__init__()
        self.start = start
        self.value = nn.Parameter(torch.full(shape or (1,), start))

    def forward(self) -> Tensor:
        return self.value


def mean_per_example(losses: Tensor, mask: Tensor) -> Tensor:
    """Average (batch, ...) losses within each example, then over the batch.

    An example without predictions counts as zero. Unlike one mean over all predictions, the result does
    not depend on how a batch is split among processes or accumulation steps.
    """
    losses, mask = losses.reshape(len(losses), -1), mask.reshape(len(mask), -1)
    return (losses.masked_fill(~mask, 0).sum(1) / mask.sum(1).clamp(min=1)).mean()


def mean_by_id(states: Tensor, ids: Tensor, count: int) -> Tensor:
    """(batch, count, size): the mean of the (batch, tokens, size) states with each id, or zeros."""
    members = (ids[:, None] == torch.arange(count, device=ids.device)[:, None]).to(states.dtype)
    return members @ states / members.sum(2, keepdim=True).clamp(min=1)


def wants_layers(options: Mapping[str, Any]) -> bool:
    return bool(options.get("output_hidden_states") or options.get("output_attentions"))


def needed(**tensors: Tensor | None) -> list[Tensor]:
    """Arguments that are optional only because they follow `input_ids`, which `inputs_embeds` can replace."""
    if missing := [name for name, tensor in tensors.items() if tensor is None]:
        raise ValueError(f"this model needs `{missing[0]}`, which DialogueTokenizer returns for a dialogue")
    return [tensor for tensor in tensors.values() if tensor is not None]


def encoder_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a head's further keywords that are meant for its encoder."""
    names = ("inputs_embeds", "turn_vectors", "output_hidden_states", "output_attentions")
    return {name: options[name] for name in names if options.get(name) is not None} | {"return_dict": True}


@dataclass
class DialogueEncoderOutput(BaseModelOutput):
    """`turn_embeddings` is (batch, turns, size), with zeros where a conversation has no such turn.

    `pair_embeddings` (batch, turns, turns, pair size) comes only from a model with `turn_layers`.
    """

    turn_embeddings: Tensor | None = None
    pair_embeddings: Tensor | None = None


Tensors = dict[str, Tensor]


class Part(NamedTuple):
    """A costly piece of a model, which a back end may run in its place.

    Args:
        compute: takes tensors by keyword, and returns tensors by name.
        example: inputs for a batch size and a length, with which the part is exported as a graph. An axis
            that changes with either may have any size. Without an example, the part gets no graph.
        int8: whether the graph gains from int8 weights.
    """

    compute: Callable[..., Tensors]
    example: Callable[[int, int], Tensors] | None = None
    int8: bool = True


class DialoguePreTrainedModel(PreTrainedModel):
    """Loading, saving and initialisation for all models of the library."""

    config: DialogueConfig
    base_model_prefix = "encoder"
    supports_gradient_checkpointing = True
    accepts_loss_kwargs = False
    _auto_class = "AutoModel"
    _supports_sdpa = True
    # A model's module imports its pipeline, so that saving the model copies the pipeline's code too.
    pipeline_class: type[ConversationPipeline] | None = None
    # Where `run_part` sends its work; None stands for the model's own torch layers.
    backend: Backend | None = None
    # A second auto class that finds the model, also through a checkpoint's own code.
    further_auto_class: str | None = None
    # Whether `forward` does its job on the tokens of a plain string.
    reads_plain_text = False
    _inheritance_notes: Sequence[str] = ()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Plain text has no turns for a head to work on, so it gets the encoder's output.

        That is what `pipeline("feature-extraction")` expects, whichever head a checkpoint has.
        """
        plain = "input_ids" in kwargs and kwargs.keys() <= {"input_ids", "attention_mask", "token_type_ids"}
        if plain and not args and not self.reads_plain_text and self.base_model is not self:
            return self.base_model(**kwargs)
        return super().__call__(*args, **kwargs)

    def train(self, mode: bool = True) -> Self:
        """Warns of an adapter that leaves the layers outside the backbone frozen, and would not save them."""
        if (
            mode
            and hasattr(self, "peft_config")
            and any(weight.requires_grad for weight in self.parameters())
        ):
            frozen = {
                name.removeprefix("encoder.").partition(".")[0]
                for name, weight in self.named_parameters()
                if not (
                    weight.requires_grad
                    or in_backbone(name)
                    or re.search("original_module|modules_to_save", name)
                )
            }
            if frozen:
                warnings.warn(
                    f"This adapter neither trains nor saves {', '.join(sorted(frozen))}. Name them in "
                    "`modules_to_save`, or get the config from `modeling_polar.training.lora_config(model)`.",
                    stacklevel=1,
                )
        super().train(mode)
        return self

    @property
    def dtype(self) -> torch.dtype:
        """The copies that `DataParallel` makes list no parameters, but they have their table of words."""
        if hasattr(self, "_is_replica"):
            return cast(nn.Embedding, self.get_input_embeddings()).weight.dtype
        return super().dtype

    def resize_token_embeddings(self, *args: Any, **kwargs: Any) -> nn.Embedding:
        """The vocabulary's size belongs to the backbone's config."""
        table: nn.Embedding = self.base_model.backbone.resize_token_embeddings(*args, **kwargs)
        self.config.backbone_config.vocab_size = table.num_embeddings
        return table

    @classmethod
    def from_backbone(
        cls,
        name: str | Path,
        *,
        backbone_options: dict[str, Any] | None = None,
        dtype: torch.dtype | str = torch.float32,
        attn_implementation: str | None = None,
        **options: Any,
    ) -> Self:
        """Build the model on pretrained weights.

        Args:
            name: a Hub id or folder holding an encoder such as BERT. A starter, or another model of this
                library, is continued: its settings and weights carry over, with labels matched by name,
                and a warning names whatever starts afresh.
            backbone_options: changes to the backbone's config, such as `num_hidden_layers`.
            dtype, attn_implementation: as for `from_pretrained`.
            options: fields of this model's config.
        """
        cls.config_class(**options)  # refuses a wrong setting before anything is downloaded
        name = str(name)
        if (Path(name) / "adapter_config.json").exists():
            raise ValueError(
                f"{name} holds only an adapter: name its finished run, or `polar export` it first"
            )
        config = stored_config(name, options.get("backbone_revision"))
        backbone_config = copy.deepcopy(getattr(config, "backbone_config", config))
        backbone_config.update(backbone_options or {})
        if getattr(backbone_config, "layer_types", None):
            backbone_config.layer_types = backbone_config.layer_types[: backbone_config.num_hidden_layers]
        settings = cls._inherited_settings(config) | {"backbone_name": name}
        if "num_labels" in options:
            settings.pop("id2label", None)
        settings |= options
        model = cls._from_backbone_config(cls.config_class(backbone_config=backbone_config, **settings))
        if model._inheritance_notes:
            warnings.warn(" ".join([f"Continuing from {name}.", *model._inheritance_notes]), stacklevel=2)
        if attn_implementation:
            model.base_model.backbone.set_attn_implementation(attn_implementation)
        if dtype == "auto":
            dtype = config.dtype or torch.float32
        return model.to(getattr(torch, dtype) if isinstance(dtype, str) else dtype)

    @classmethod
    def _inherited_settings(cls, source: PreTrainedConfig) -> dict[str, Any]:
        """Every setting of a model of the same family; of another family's, what shaped its encoder."""
        if not hasattr(source, "format_version"):
            return {}
        names = cls.config_class.__dataclass_fields__.keys() - PreTrainedConfig.__dataclass_fields__.keys()
        names -= {"backbone_config", "backbone_name", "backbone_revision", "format_version"}
        if source.model_type != cls.config_class.model_type:
            names &= {"max_speakers", "pooling"}
        return {name: getattr(source, name) for name in names if hasattr(source, name)}

    @classmethod
    def _from_backbone_config(cls, config: DialogueConfig, local_copy: str | None = None) -> Self:
        """A model with this config, holding the weights that its backbone, or a copy of that, has for it."""
        name = local_copy or str(config.backbone_name)
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()  # the source's unused heads and layers are no news
        try:
            source = AutoModel.from_pretrained(
                starter_folder(name) or name, revision=config.backbone_revision, dtype=torch.float32
            )
        finally:
            logging.set_verbosity(verbosity)
        model = cls(config)
        if hasattr(source.config, "format_version"):
            _copy_backbone(source.base_model.backbone, model.base_model.backbone)
            model._inheritance_notes = inherit(model._own_weights(), source._own_weights())
        else:
            _copy_backbone(source, model.base_model.backbone)
        return model.eval()

    def named_rows(self) -> dict[str, Sequence[str]]:
        """What the rows of some layers stand for, so that another model can inherit them one by one."""
        return {"encoder.speaker_embeddings": [f"speaker {i}" for i in range(self.config.max_speakers + 1)]}

    def _own_weights(self) -> Weights:
        """Those outside the backbone, named as in a model with heads."""
        state = self.state_dict(prefix="encoder." if self.base_model is self else "")
        return Weights({name: state[name] for name in state if not in_backbone(name)}, self.named_rows())

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """As in transformers; it also takes a starter."""
        folder = starter_folder(pretrained_model_name_or_path or "")
        if folder is None:
            return super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        stored = stored_config(folder)
        kwargs.pop("revision", None)  # a folder has none
        starter = _get_model_class(stored, AutoModel._model_mapping)._from_backbone_config(stored)
        add_starter_weights(starter, folder)
        config = kwargs.pop("config", None) or stored
        config.update({name: kwargs.pop(name) for name in kwargs.keys() & cls._inherited_settings(config)})
        return super().from_pretrained(None, *args, config=config, state_dict=starter.state_dict(), **kwargs)

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        """Save weights, config and code, with the entry by which `transformers.pipeline` finds the task."""
        if pipeline := self.pipeline_class:
            code = f"{pipeline.__module__.rpartition('.')[2]}.{pipeline.__name__}"
            self.config.custom_pipelines = {pipeline.TASK: {"impl": code, "pt": ["AutoModel"]}}
        if self.further_auto_class:
            code = f"{type(self).__module__.rpartition('.')[2]}.{type(self).__name__}"
            self.config.auto_map = getattr(self.config, "auto_map", {}) | {self.further_auto_class: code}
        try:
            super().save_pretrained(save_directory, *args, **kwargs)
        finally:
            self.config.prefer_installed_pipelines()

    def parts(self) -> dict[str, Part]:
        """The encoder's parts. A model with a costly head adds its own."""
        return dict(self.base_model.parts())

    def use_backend(self, backend: Backend | None) -> None:
        """Have `backend` run the parts. The model can then predict, but not train."""
        self.backend = self.base_model.backend = backend

    def run_part(self, name: str, **inputs: Tensor) -> Tensors:
        if self.backend is None:
            return self.parts()[name].compute(**inputs)
        arrays = {key: value.detach().contiguous().numpy() for key, value in inputs.items()}
        return {key: torch.from_numpy(value) for key, value in self.backend.run(name, arrays).items()}

    def id_count(self, ids: Tensor) -> int:
        """How many turns or nodes the (batch, tokens) `ids` number.

        `DataParallel` joins outputs of equal shape only, so its copies of the model allow one per token.
        """
        return ids.shape[-1] if getattr(self, "_is_replica", False) else max(int(ids.max()) + 1, 1)

    def get_input_embeddings(self) -> nn.Module:
        return self.base_model.backbone.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.base_model.backbone.set_input_embeddings(value)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, ZeroEmbedding):
            init.zeros_(module.weight)
        elif isinstance(module, Constant):
            init.constant_(module.value, module.start)
        elif isinstance(module, nn.Linear):
            init.normal_(module.weight, std=(2 * module.in_features) ** -0.5)
            if module.bias is not None:
                init.zeros_(module.bias)
        else:
            super()._init_weights(module)


class TorchBackend:
    """The `Backend` that is a torch model, on the model's own device."""

    def __init__(self, model: DialoguePreTrainedModel) -> None:
        self.model = model

    @torch.inference_mode()
    def run(self, part: str, inputs: Arrays) -> Arrays:
        tensors = {name: torch.from_numpy(value).to(self.model.device) for name, value in inputs.items()}
        tensors |= {
            name: value.to(self.model.dtype) for name, value in tensors.items() if value.is_floating_point()
        }
        return {
            name: value.float().cpu().numpy() for name, value in self.model.run_part(part, **tensors).items()
        }

    def map(self, work: Callable[[Batch], Result], batches: Sequence[Batch]) -> Iterator[Result]:
        if self.model.device.type != "cpu" or torch.is_autocast_enabled(
            "cpu"
        ):  # a new thread has no autocast
            yield from map(work, batches)
            return
        threads = torch.get_num_threads()
        try:
            yield from side_by_side(work, batches, threads, _limit_threads)
        finally:
            torch.set_num_threads(threads)  # a worker's limit also became the default for new threads


def _limit_threads(count: int) -> None:
    torch.get_num_threads()  # a thread's first use of torch sets the default, which would undo the next line
    torch.set_num_threads(count)


class DialogueEncoder(DialoguePreTrainedModel):
    """A backbone whose input embeddings also say who is speaking."""

    hidden_score = torch.finfo(torch.bfloat16).min  # added to the attention scores of unseen keys

    def __init__(self, config: DialogueConfig, speaker_table: bool = True) -> None:
        super().__init__(config)
        # Models that need a pooler bring their own: an unused one would stall DDP.
        signature = inspect.signature(AutoModel._model_mapping[type(config.backbone_config)].__init__)
        options = {"add_pooling_layer": False} if "add_pooling_layer" in signature.parameters else {}
        self.backbone = AutoModel.from_config(
            config.backbone_config, dtype=torch.get_default_dtype(), **options
        )
        self.embedding_size = self.backbone.get_input_embeddings().embedding_dim
        self.speaker_embeddings = (
            ZeroEmbedding(config.max_speakers + 1, self.embedding_size)
            if config.max_speakers and speaker_table
            else None
        )

    def embed(
        self, input_ids: Tensor | None, speaker_ids: Tensor | None, inputs_embeds: Tensor | None = None
    ) -> Tensor:
        """Word plus speaker embeddings, (batch, tokens, size). The backbone adds positions and normalises."""
        if (input_ids is None) == (inputs_embeds is None):
            raise ValueError("give either `input_ids` or `inputs_embeds`")
        words: Tensor = self.get_input_embeddings()(input_ids) if inputs_embeds is None else inputs_embeds
        if self.speaker_embeddings is None or speaker_ids is None:
            return words
        rows = torch.where(speaker_ids > 0, (speaker_ids - 1) % self.config.max_speakers + 1, 0)
        return words + self.speaker_embeddings(rows)

    def parts(self) -> dict[str, Part]:
        def example(batch: int, length: int) -> Tensors:
            return {
                "embeddings": torch.zeros(batch, length, self.embedding_size),
                "visible": torch.ones(batch, length, length, dtype=torch.bool),
            }

        return {
            "embeddings": Part(lambda input_ids: {"embeddings": self.embed(input_ids, None)}),
            "encoder": Part(self.encoder_outputs, example),
        }

    def encoder_outputs(self, embeddings: Tensor, visible: Tensor) -> Tensors:
        """The "encoder" part: `states_0` is the last layer or, with `layer_mix`, the first of them all."""
        all_layers = getattr(self.config, "layer_mix", False)
        output = self.run_backbone(embeddings, visible, output_hidden_states=all_layers)
        states = output.hidden_states if all_layers else [output.last_hidden_state]
        return {f"states_{index}": layer for index, layer in enumerate(states)}

    def encode(self, embeddings: Tensor, visible: Tensor, **kwargs: Any) -> BaseModelOutput:
        """Run the backbone. `visible` (batch, tokens or 1, tokens) says which keys each query may see.

        The "encoder" part takes no other tensors, so a call with position ids, say, stays in torch.
        """
        if self.backend is None or not all(name.startswith("output_") for name in kwargs):
            return self.run_backbone(embeddings, visible, **kwargs)
        visible = visible.expand(-1, embeddings.shape[1], -1)
        outputs = self.run_part("encoder", embeddings=embeddings, visible=visible)
        states = tuple(value for name, value in outputs.items() if name.startswith("states_"))
        return BaseModelOutput(states[-1], states if len(states) > 1 else None)

    def layer_outputs(
        self, embeddings: Tensor, visible: Tensor, options: Mapping[str, Any]
    ) -> dict[str, tuple[Tensor, ...]]:
        """`hidden_states` and `attentions`, as far as `options` ask for them, from a pass of their own."""
        wanted = [name for name in ("hidden_states", "attentions") if options.get(f"output_{name}")]
        output = self.run_backbone(embeddings, visible, **{f"output_{name}": True for name in wanted})
        return {name: getattr(output, name) for name in wanted}

    def run_backbone(self, embeddings: Tensor, visible: Tensor, **kwargs: Any) -> BaseModelOutput:
        length = embeddings.shape[1]
        visible = visible.expand(-1, length, -1)[:, None]

        device = embeddings.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else embeddings.dtype
        # Minus infinity would make NaN of a row that is all padding.
        hidden = max(self.hidden_score, -1e4) if dtype == torch.float16 else self.hidden_score

        def additive(allowed: Tensor) -> Tensor:
            # Eager attention adds the mask to its scores, so a boolean one would hide nothing.
            return torch.where(allowed, 0.0, hidden).to(embeddings.dtype)

        mask: Tensor | dict[str, Tensor] = additive(visible)
        if "sliding_attention" in (getattr(self.backbone.config, "layer_types", None) or ()):
            position = kwargs.get("position_ids", torch.arange(length, device=embeddings.device)[None])
            distance = (position[:, None, :, None] - position[:, None, None]).abs()
            near = distance <= self.backbone.config.sliding_window
            mask = {"full_attention": additive(visible), "sliding_attention": additive(visible & near)}
        if kwargs.get("output_attentions") and self.backbone.config._attn_implementation == "sdpa":
            self.backbone.set_attn_implementation("eager")  # the fused kernel returns no weights
        output = self.backbone(inputs_embeds=embeddings, attention_mask=mask, return_dict=True, **kwargs)
        return BaseModelOutput(output.last_hidden_state, output.hidden_states, output.attentions)

    def visibility(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None,
        turn_ids: Tensor | None,
        turn_causal: bool | None = None,
    ) -> Tensor:
        """The `visible` argument of `encode`: no padding and, if turn-causal, no later turn."""
        real = (torch.ones_like(input_ids) if attention_mask is None else attention_mask).bool()[:, None]
        if not (self.config.turn_causal if turn_causal is None else turn_causal):
            return real
        if turn_ids is None:
            raise ValueError("turn-causal attention needs `turn_ids`; DialogueTokenizer returns them")
        return real & (turn_ids[:, None] <= turn_ids.clamp(min=0)[:, :, None])


def turns_of(tokens: Tensor, attention_mask: Tensor | None, turn_ids: Tensor | None) -> Tensor:
    """`turn_ids`, with -1 on padding. Plain text, which has none, is one turn."""
    ids = tokens.new_zeros(tokens.shape[:2], dtype=torch.long) if turn_ids is None else turn_ids
    return ids if attention_mask is None else ids.masked_fill(attention_mask == 0, -1)


def _copy_backbone(source: nn.Module, target: nn.Module) -> None:
    if missing := target.load_state_dict(source.state_dict(), strict=False, assign=True).missing_keys:
        raise ValueError(f"the backbone has no weights for {missing[0]} and {len(missing) - 1} more")
