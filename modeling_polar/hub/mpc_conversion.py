"""Converts a TensorFlow checkpoint of MPC-BERT, as its authors' code writes them.

python -m modeling_polar.training.mpc_conversion CHECKPOINT BERT_CONFIG VOCABULARY OUTPUT
"""

import argparse
import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from transformers import BertConfig, BertTokenizer

from tokenization import DialogueTokenizer

from ..models import MpcBertConfig, MpcBertForPreTraining

_SPEAKERS = "bert/embeddings/speaker_embedding"
_OPTIMIZER = re.compile(r"(^|/)(adam_[mv]|global_step)$")
# From our parameter names to their variable names, applied in order.
_RENAMES = [
    (r"^encoder\.speaker_embeddings\.weight$", _SPEAKERS),
    (r"^encoder\.backbone\.", "bert."),
    (r"^pooler\.", "bert.pooler."),
    (r"^reply_head\.", "cls.addressee_recognize."),
    (r"^speaker_head\.", "cls.speaker_restore."),
    (r"^pointer_head\.", "cls.pointer_consistency_distinct."),
    (r"^restoration_head\.", "cls.shared_utterance_restore."),
    (r"^token_head\.", "cls.predictions."),
    (r"^shared_node_head\.", "cls.shared_node_detect."),
    (r"^next_sentence_head\.", "cls.seq_relationship."),
    (r"(bilinear\.matrix|(?<=detect)|(?<=relationship))\.weight$", ".output_weights"),
    (r"\.bias\.value$|(?<=detect)\.bias$|(?<=relationship)\.bias$", ".output_bias"),
    (r"compress\.weight$", "W_aggre"),
    (r"compress\.bias$", "b_aggre"),
    (r"(LayerNorm|norm)\.weight$", "LayerNorm.gamma"),
    (r"(LayerNorm|norm)\.bias$", "LayerNorm.beta"),
    (r"_embeddings\.weight$", "_embeddings"),
    (r"\.weight$", ".kernel"),
    (r"layer\.(\d+)", r"layer_\1"),
    (r"\.+", "/"),
]


def convert(variables: Mapping[str, np.ndarray], bert: BertConfig) -> tuple[MpcBertForPreTraining, list[str]]:
    """The model that computes what the variables did, and the names of those it had no use for."""
    if _SPEAKERS not in variables:
        raise ValueError(f"the checkpoint has no {_SPEAKERS}, so it is not MPC-BERT's")
    model = MpcBertForPreTraining(
        MpcBertConfig(backbone_config=bert, max_speakers=len(variables[_SPEAKERS]) - 1)
    )
    weights, used = {}, set()
    for name, parameter in model.state_dict().items():
        source = name
        for pattern, replacement in _RENAMES:
            source = re.sub(pattern, replacement, source)
        if source not in variables:
            raise ValueError(f"the checkpoint has no variable {source}")
        weights[name] = _rearranged(name, source, torch.tensor(variables[source]))
        if weights[name].shape != parameter.shape:
            raise ValueError(
                f"{source} has shape {variables[source].shape}, which does not fit the BERT config"
            )
        used.add(source)
    model.load_state_dict(weights)
    return model.eval(), sorted(name for name in variables.keys() - used if not _OPTIMIZER.search(name))


def _rearranged(name: str, source: str, value: torch.Tensor) -> torch.Tensor:
    if source.endswith("W_aggre"):  # theirs reads [product; difference], the reverse of Eq. 3
        return value.roll(len(value) // 2, 0).T
    if "bilinear" in name:  # ours divides its scores by this
        return value * len(value) ** 0.5
    return value.T if source.endswith("kernel") else value


def read_variables(checkpoint: str) -> dict[str, np.ndarray]:
    """The variables of a checkpoint, given its folder or its path without `.index`."""
    try:
        import tensorflow
    except ImportError as error:
        raise ValueError(
            "reading the checkpoint needs TensorFlow: pip install 'modeling-polar[tensorflow]'"
        ) from error
    try:
        reader = tensorflow.train.load_checkpoint(checkpoint.removesuffix(".index"))
        names = [name for name in reader.get_variable_to_shape_map() if not _OPTIMIZER.search(name)]
        return {name: reader.get_tensor(name) for name in names}
    except tensorflow.errors.OpError as error:
        raise ValueError(f"{checkpoint}: not a readable TensorFlow checkpoint ({error.message})") from error


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Convert a TensorFlow checkpoint of MPC-BERT.")
    parser.add_argument("checkpoint", help="the checkpoint's path without .index, such as bert_model.ckpt")
    parser.add_argument("bert_config", type=Path, help="bert_config.json")
    parser.add_argument("vocabulary", type=Path, help="vocab.txt of the uncased BERT that it started from")
    parser.add_argument("output", type=Path, help="the folder to write")
    options = parser.parse_args(arguments)
    try:
        bert = BertConfig(**json.loads(options.bert_config.read_text("utf-8")))
        pieces = options.vocabulary.read_text("utf-8").removesuffix("\n").split("\n")
        if len(pieces) != bert.vocab_size:
            raise ValueError(
                f"{options.vocabulary} has {len(pieces)} entries, and the config {bert.vocab_size}"
            )
        model, unused = convert(read_variables(options.checkpoint), bert)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if unused:
        print(f"Variables not used: {', '.join(unused)}", file=sys.stderr)
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    base = BertTokenizer(vocab=vocabulary, model_max_length=bert.max_position_embeddings)
    model.save_pretrained(options.output)
    DialogueTokenizer.from_tokenizer(base, layout="mpc").save_pretrained(options.output)
