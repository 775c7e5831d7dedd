"""Prints what checkpoints compute, through transformers alone: `probe.py SCRATCH NAME...`."""

import json
import re
import sys
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer, pipeline

CHAT = [
    {"speaker": "ana", "text": "the build broke"},
    {"speaker": "bo", "text": "ana: I fixed it"},
    {"speaker": "cy", "text": "你看过电影吗"},
    {"speaker": "ana", "text": "thanks"},
]
TASKS = {
    "PolarForConversationalSRL": ("conversational-srl", {"threshold": 0.0, "all_predicates": True}),
    "ReplyLinker": ("reply-linking", {}),
    "MpcBertForAddresseeRecognition": ("addressee-recognition", {}),
    "MpcBertForSpeakerIdentification": ("speaker-identification", {}),
    "MpcBertForResponseSelection": ("response-selection", {"candidates": ["yes", "try again"]}),
}


def probe(name, **trust):
    """The model, its tokenizer, and plain values that depend on all of their parts."""
    model, tokenizer = AutoModel.from_pretrained(name, **trust), AutoTokenizer.from_pretrained(name, **trust)
    result = {
        "class": type(model).__name__,
        "weights": sum(p.double().abs().sum().item() for p in model.parameters()),
    }
    if result["class"] in TASKS:
        task, options = TASKS[result["class"]]
        result["output"] = pipeline(task, name, **trust)(CHAT, **options)
    else:
        with torch.no_grad():
            result["output"] = model.base_model(**tokenizer(CHAT, return_tensors="pt"))[0][0, :, :2].tolist()
    return model, tokenizer, result


if __name__ == "__main__":
    sys.modules.update(dict.fromkeys(["modeling_polar", "tokenization", "datasets_scripts", "peft"]))
    results = {}
    for name in sys.argv[2:]:
        model, tokenizer, first = probe(name, trust_remote_code=True)
        again = Path(sys.argv[1]) / re.sub(r"\W", "_", name)
        model.save_pretrained(again)
        tokenizer.save_pretrained(again)
        results[name] = [first, probe(str(again), trust_remote_code=True)[2]]
    print(json.dumps(results))
