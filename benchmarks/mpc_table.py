"""Trains and scores a rule, BERT, SA-BERT, MPC-BERT and GIFT on the three tasks, with equal budgets.

    python benchmarks/mpc_table.py [--budget 2] [--tasks addressee speaker] [--data molweni:test]

Finished runs and scores are kept in the output folder, so an interrupted table continues where it stopped.
"""

import argparse
import json
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import torch

from modeling_polar import DialogueTokenizer, MpcBertModel, load_model
from modeling_polar.evaluation.mpc import evaluate_mpc
from modeling_polar.metrics.mpc_scores import intervals, percentages, response_tally
from modeling_polar.models.mpc_inputs import TurnLayout
from modeling_polar.models.mpc_turn_vectors import TurnVectors
from modeling_polar.training.mpc.corpora import read_conversations
from modeling_polar.training.recipe import Recipe, load_recipe
from modeling_polar.training.trainer import train
from modeling_polar.views import atomic_write

RECIPES = Path(__file__).parents[1] / "examples/recipes/mpc/small"
# Each system's pre-training, and the model settings of its fine-tuning.
SYSTEMS: dict[str, tuple[str | None, dict[str, Any]]] = {
    "bert": (None, {"max_speakers": 0}),
    "sa-bert": ("pretraining-sa-bert", {}),
    "mpc-bert": ("pretraining", {}),
    "gift": ("pretraining", {"gift": True}),
    "shared": ("pretraining", {}),
}
MEASURES = {
    "addressee": {"p_at_1": "P@1", "accuracy": "Acc", "last_p_at_1": "P@1, last turn"},
    "speaker": {"p_at_1": "P@1"},
    "response": {"r2_at_1": "R2@1", "r10_at_1": "R10@1", "mrr": "MRR"},
}
RESPONSE_SAMPLE = 400  # ten passes per conversation make this the dearest task to score


class Table:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.folder = options.output / f"budget-{options.budget:g}"

    def result(self, task: str, system: str) -> dict[str, Any]:
        """The scores and predictions of one system, trained first if need be."""
        limit = self.options.limit or (
            round(RESPONSE_SAMPLE * self.options.budget) if task == "response" else None
        )
        data = "".join(character if character.isalnum() else "-" for character in self.options.data)
        path = self.folder / "scores" / f"{task}-{system}-{data}-{limit or 'all'}.json"
        if not path.exists():
            loaded = (
                (None, None) if system in ("rule", "cosine") else load_model(self._fine_tuned(task, system))
            )
            start = time.process_time()
            scores, predictions = evaluate_mpc(task, self.options.data, *loaded, limit=limit)
            if system == "cosine":
                scores = cosine_scores(self._recipe("pretraining").backbone, self.options.data, predictions)
            _write(
                path, {"scores": scores, "predictions": predictions, "seconds": time.process_time() - start}
            )
        return dict(json.loads(path.read_text()))

    def _fine_tuned(self, task: str, system: str) -> str:
        pretraining, settings = SYSTEMS[system]
        recipe = self._recipe("response-shared" if system == "shared" else task)
        base = self._recipe(pretraining or "pretraining")
        recipe.backbone = self._trained(base, pretraining, {}) if pretraining else base.backbone
        return self._trained(recipe, f"{task}-{system}", settings)

    def _recipe(self, name: str) -> Recipe:
        recipe = load_recipe(RECIPES / f"{name}.yaml", ["data.validation=null", *self.options.set])
        for section, key in ((recipe.data, "max_train"), (recipe.training, "max_steps")):
            section[key] = max(round(section[key] * self.options.budget), 1)
        return recipe

    def _trained(self, recipe: Recipe, name: str, settings: dict[str, Any]) -> str:
        recipe.output, recipe.model = str(self.folder / name), recipe.model | settings
        if not (record := self.folder / name / "seconds.json").exists():
            start = time.process_time()
            train(recipe)
            _write(record, time.process_time() - start)
        return recipe.output


def cosine_scores(backbone: str, data: str, questions: list[dict[str, Any]]) -> dict[str, Any]:
    """Ranks the rule's candidates by the untrained backbone: their mean cosine with the context's turns."""
    encoder = MpcBertModel.from_backbone(backbone, max_turn_tokens=32)
    layout = TurnLayout(DialogueTokenizer.from_backbone(backbone), encoder.config)
    rows = {row["id"]: row["turns"] for row in read_conversations(data, "test")[0]}
    contexts = [[turn["text"] for turn in rows[one["id"]][-7:-1]] for one in questions]
    texts = {text for part in (*contexts, *(one["candidates"] for one in questions)) for text in part}
    tokens = {text: (layout.cls, *layout.tokens(text), layout.sep) for text in texts}
    vectors = TurnVectors(encoder)
    vectors.read(tokens.values())

    def stacked(part: list[str]) -> torch.Tensor:
        return torch.stack([vectors.known[tokens[text]] for text in part])

    tallies = [
        response_tally((stacked(one["candidates"]) @ stacked(context).mean(0)).tolist())
        for one, context in zip(questions, contexts, strict=True)
    ]
    return percentages(tallies) | intervals(tallies, [one["thread"] for one in questions])


def _write(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file:
        json.dump(value, file)


def _cell(scores: dict[str, Any], measure: str) -> str:
    interval = scores[f"{measure}_interval"]
    return f"{scores[measure]:.1f}" + (" ({:.1f} to {:.1f})".format(*interval) if interval else "")


def _lead(ours: dict[str, Any], theirs: dict[str, Any]) -> str:
    """The difference in P@1, with its interval from resampling both systems' threads together."""

    def right(prediction: dict[str, Any]) -> int:
        return sum(turn["predicted"] == turn["gold"] for turn in prediction["turns"])

    pairs = list(zip(ours["predictions"], theirs["predictions"], strict=True))
    tallies = [{"lead": (float(right(a) - right(b)), len(a["turns"]))} for a, b in pairs]
    return _cell(percentages(tallies) | intervals(tallies, [a["thread"] for a, _ in pairs]), "lead")


def _report(task: str, results: dict[str, dict[str, Any]]) -> str:
    measures, rule = MEASURES[task], results["rule"]["scores"]
    lines = [
        f"{task}: {rule['examples']} conversations; left out: {rule['dropped']}\n",
        f"| System | {' | '.join(measures.values())} | CPU seconds to score |",
        "|---" * (len(measures) + 2) + "|",
    ]
    for system, result in results.items():
        last_only = (task, system) == ("addressee", "gift")
        cells = [
            "" if last_only and name != "last_p_at_1" else _cell(result["scores"], name) for name in measures
        ]
        lines.append(f"| {system} | {' | '.join(cells)} | {result['seconds']:.0f} |")
    if task != "response" and "mpc-bert" in results:
        others = (name for name in ("rule", "bert", "sa-bert") if name in results)
        leads = (f"over {name} {_lead(results['mpc-bert'], results[name])}" for name in others)
        lines.append(f"\nMPC-BERT's lead in P@1: {'; '.join(leads)}")
    return "\n".join(lines) + "\n"


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--budget", type=float, default=1.0, help="multiplies the steps and data of every run"
    )
    parser.add_argument("--tasks", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--data", default="irc:test", help="what to score on")
    parser.add_argument("--limit", type=int, help="score a fixed sample of this many conversations")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="changes every recipe"
    )
    parser.add_argument(
        "--output", type=Path, default=Path("runs/mpc/table"), help="use a new one with --set"
    )
    options = parser.parse_args(argv)
    table = Table(options)
    for task in options.tasks:
        systems = ["rule", *(name for name in options.systems if name != "shared" or task == "response")]
        systems += ["cosine"] * (task == "response")
        with redirect_stdout(sys.stderr):  # the Trainer prints its logs
            results = {system: table.result(task, system) for system in systems}
        print(_report(task, results), flush=True)


if __name__ == "__main__":
    main()
