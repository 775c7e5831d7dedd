"""Runs jobs on each process of a launcher: `several.py JOBS.json`. One start-up serves them all."""

import json
import sys
from pathlib import Path

import torch
from samples import run_script

from modeling_polar.training.recipe import Recipe
from modeling_polar.training.trainer import train

if __name__ == "__main__":
    jobs = json.loads(Path(sys.argv[1]).read_text())
    for settings in jobs["recipes"]:
        trainer = train(Recipe(**settings))
        labels = trainer.predict(trainer.eval_dataset).label_ids
        if trainer.is_world_process_zero():
            (Path(settings["output"]) / "examples.txt").write_text(str(len(labels)))
        torch.distributed.barrier()
    for script in jobs["scripts"]:
        run_script(*script)
