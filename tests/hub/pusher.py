"""Pushes in every way there is: `pusher.py CHECKPOINTS SCRATCH`. The Hub's address is read at import time."""

import sys
from pathlib import Path

from samples import run_script
from transformers import Trainer, TrainingArguments, pipeline

from modeling_polar import load_model
from modeling_polar.hub import publishing

checkpoints, scratch = map(Path, sys.argv[1:])
for folder in checkpoints.iterdir():
    for part in load_model(folder):
        part.push_to_hub(f"me/{folder.name}")

polar = str(checkpoints / "PolarForConversationalSRL")
pipeline("conversational-srl", polar).push_to_hub("me/by-pipeline")
model, tokenizer = load_model(polar)
arguments = TrainingArguments(scratch / "trainer", hub_model_id="me/by-trainer", use_cpu=True)
Trainer(model, arguments, processing_class=tokenizer).push_to_hub()
run_script("examples/publish.py", polar, "me/by-example")

publishing.export(polar, scratch / "exported")
publishing.push(scratch / "exported", "me/by-export")
try:
    publishing.push(scratch / "exported", "me/full")
except ValueError as error:
    print(error)
