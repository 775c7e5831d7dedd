"""Everything that ships inside a checkpoint. Importing this package registers it with transformers.

The modules here import only each other. This file, which is not shipped, also registers the tokenizer.
"""

from transformers import AutoConfig, AutoModel, AutoTokenizer

from tokenization import DialogueTokenizer

from .configuration_polar import CoDiaBertConfig, PolarConfig
from .modeling_codiabert import CoDiaBertForPreTraining, CoDiaBertModel
from .modeling_polar import PolarForConversationalSRL

__all__ = [
    "CoDiaBertConfig",
    "CoDiaBertForPreTraining",
    "CoDiaBertModel",
    "PolarConfig",
    "PolarForConversationalSRL",
]

for _models in ((CoDiaBertModel, CoDiaBertForPreTraining), (PolarForConversationalSRL,)):
    _config = _models[0].config_class
    AutoConfig.register(_config.model_type, _config)
    # Given several classes, AutoModel picks the one that the checkpoint's `architectures` names.
    AutoModel.register(_config, _models)
    AutoTokenizer.register(_config, DialogueTokenizer)
