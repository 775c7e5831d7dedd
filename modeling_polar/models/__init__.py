"""Everything that ships inside a checkpoint. Importing this package registers it with transformers.

The modules here import only each other. This file, which is not shipped, also registers the tokenizer.
"""

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY

from tokenization import DialogueTokenizer

from .configuration_mpc import MpcBertConfig
from .configuration_polar import CoDiaBertConfig, PolarConfig
from .configuration_replies import ReplyLinkerConfig
from .modeling_classification import (
    CoDiaBertForSequenceClassification,
    CoDiaBertForTurnClassification,
    MpcBertForSequenceClassification,
    MpcBertForTurnClassification,
)
from .modeling_codiabert import CoDiaBertForPreTraining, CoDiaBertModel
from .modeling_dialogue import DialoguePreTrainedModel
from .modeling_mpc import MpcBertModel
from .modeling_mpc_pretraining import MpcBertForPreTraining
from .modeling_mpc_tasks import (
    MpcBertForAddresseeRecognition,
    MpcBertForResponseSelection,
    MpcBertForSpeakerIdentification,
)
from .modeling_polar import PolarForConversationalSRL
from .modeling_replies import ReplyLinker
from .text_starters import starter_folder

__all__ = [
    "CoDiaBertConfig",
    "CoDiaBertForPreTraining",
    "CoDiaBertForSequenceClassification",
    "CoDiaBertForTurnClassification",
    "CoDiaBertModel",
    "MpcBertConfig",
    "MpcBertForAddresseeRecognition",
    "MpcBertForPreTraining",
    "MpcBertForResponseSelection",
    "MpcBertForSequenceClassification",
    "MpcBertForSpeakerIdentification",
    "MpcBertForTurnClassification",
    "MpcBertModel",
    "PolarConfig",
    "PolarForConversationalSRL",
    "ReplyLinker",
    "ReplyLinkerConfig",
]

_FAMILIES: tuple[tuple[type[DialoguePreTrainedModel], ...], ...] = (
    (
        CoDiaBertModel,
        CoDiaBertForPreTraining,
        CoDiaBertForSequenceClassification,
        CoDiaBertForTurnClassification,
    ),
    (PolarForConversationalSRL,),
    (ReplyLinker,),
    (
        MpcBertModel,
        MpcBertForPreTraining,
        MpcBertForAddresseeRecognition,
        MpcBertForSpeakerIdentification,
        MpcBertForResponseSelection,
        MpcBertForSequenceClassification,
        MpcBertForTurnClassification,
    ),
)

# What `transformers.pipeline` loads when no model is named: the first of these starters that is installed.
_DEFAULTS = {
    "conversational-srl": ["roles-en"],
    "reply-linking": ["replies", "replies-en"],
    "addressee-recognition": ["addressee-en"],
    "speaker-identification": ["speaker-en"],
    "response-selection": ["response-en"],
}

for _models in _FAMILIES:
    _config = _models[0].config_class
    AutoConfig.register(_config.model_type, _config)
    # Given several classes, AutoModel picks the one that the checkpoint's `architectures` names.
    AutoModel.register(_config, _models)
    AutoTokenizer.register(_config, DialogueTokenizer)
    for _model in _models:
        if _model.further_auto_class:
            AutoModelForSequenceClassification.register(_config, _model)
        if _pipeline := _model.pipeline_class:
            _folder = next(filter(None, map(starter_folder, _DEFAULTS[_pipeline.TASK])), None)
            _default = _folder and {"model": (str(_folder), "main")}
            PIPELINE_REGISTRY.register_pipeline(_pipeline.TASK, _pipeline, AutoModel, _default)
