"""Everything that ships inside a checkpoint. Importing this package registers it with transformers.

The modules here import only each other. This file, which is not shipped, also registers the tokenizer.
"""

from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY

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
    for _model in _models:
        if _pipeline := _model.pipeline_class:
            PIPELINE_REGISTRY.register_pipeline(_pipeline.TASK, _pipeline, pt_model=AutoModel)
