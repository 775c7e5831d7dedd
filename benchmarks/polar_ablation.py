"""Rebuilds POLar's ablation table and plots under the small protocol.

    python benchmarks/polar_ablation.py [--set training.num_train_epochs=10]
    python benchmarks/polar_ablation.py --compare MODEL MODEL

Finished runs are kept in runs/ablation and skipped. Every variant has the same number of steps. The second
form trains nothing, and gives the same tables for finished models.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import numpy as np

from modeling_polar import load_model
from modeling_polar.evaluation.roles import evaluate_roles
from modeling_polar.evaluation.scoring import alpha_history
from modeling_polar.metrics.counts import f1_scores
from modeling_polar.metrics.role_scores import csrl_counts
from modeling_polar.training import read_role_rows
from modeling_polar.training.recipe import load_recipe
from modeling_polar.training.trainer import train
from modeling_polar.views.plots import plot_analyses

RECIPES = Path(__file__).parent.parent / "examples" / "recipes" / "polar"
BERT = "backbone=google-bert/bert-base-chinese"
FULL = "POLar + CoDiaBERT"
VARIANTS = {
    FULL: [],
    "the same, another seed": ["training.seed=1"],
    "tagger + BERT": [BERT, "model.max_speakers=0", "model.latent_graph=false"],
    "tagger + CoDiaBERT": ["model.latent_graph=false"],
    "POLar + BERT": [BERT, "model.max_speakers=0"],
    "no pronoun post-training": [BERT],
    "speaker labels in its place": [BERT, "model.pronoun_speakers=true"],
    "no Gaussian inducer": ["model.gaussian=none"],
    "printed Gaussian width": ["model.gaussian=printed"],
    "no pruning": ["model.pruning=false"],
    "no gate": ["model.gate=false"],
}
# The paper's encoding costs several times as much, so this pair gets one epoch and one test set.
ONE_EPOCH = [BERT, "training.num_train_epochs=1"]
ENCODINGS = {"once per dialogue": ONE_EPOCH, "once per predicate": [*ONE_EPOCH, "model.turn_causal=false"]}
TESTS = ["duconv:test", "newsdialog:test"]
PLOTTED = [FULL, "tagger + BERT", "no pronoun post-training", "no Gaussian inducer"]


def run(name: str, settings: list[str], tests: list[str], folder: Path) -> dict[str, Any]:
    output = folder / "-".join(name.replace("+", "").lower().split())
    if not (result := output / "result.json").exists():
        start = time.process_time()
        train(
            load_recipe(
                RECIPES / "small.yaml", [f"backbone={folder / 'codiabert'}", *settings, f"output={output}"]
            )
        )
        measured: dict[str, Any] = {
            "cpu_seconds": time.process_time() - start,
            "alpha": alpha_history(str(output)),
        }
        result.write_text(json.dumps(measured | scored(output, tests)))
    return dict(json.loads(result.read_text()))


def scored(name: str | Path, tests: list[str]) -> dict[str, Any]:
    model, results = load_model(name), {}
    for test in tests:
        rows = read_role_rows(test)
        scores, predictions = evaluate_roles("csrl", rows, *model)
        counts = csrl_counts(predictions, rows)
        results[test] = scores | {"counts": counts["all"], "cross_counts": counts["cross"]}
    return results


def difference(ours: dict[str, Any], reference: dict[str, Any], part: str = "") -> str:
    """The change in F1, with a 95% interval from resampling the same dialogues for both."""
    left, right = np.array(ours[f"{part}counts"]), np.array(reference[f"{part}counts"])
    draws = np.random.default_rng(0).integers(len(left), size=(1000, len(left)))
    low, high = np.percentile(
        [f1_scores(left[d])["f1"] - f1_scores(right[d])["f1"] for d in draws], [2.5, 97.5]
    )
    return f"{ours[f'{part}f1'] - reference[f'{part}f1']:+.1f} ({low:+.1f} to {high:+.1f})"


def table(results: dict[str, dict[str, Any]], test: str) -> str:
    lines = [f"| {test} | all | cross-turn | intra-turn | change in all |", "|---|---|---|---|---|"]
    reference = next(iter(results.values()))[test]
    for name, result in results.items():
        scores = result[test]
        cells = [
            "{:.1f} ({:.1f}-{:.1f})".format(scores[key], *scores[f"{key}_interval"])
            for key in ("f1", "cross_f1", "intra_f1")
        ]
        change = "" if scores is reference else difference(scores, reference)
        lines.append(f"| {name} | {' | '.join(cells)} | {change} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("runs/ablation"))
    parser.add_argument("--plot", type=Path, default=Path("docs/images/polar-analyses.png"))
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="a change to every run"
    )
    parser.add_argument(
        "--only", action="append", choices=[*VARIANTS, *ENCODINGS], help="run just this variant"
    )
    parser.add_argument("--compare", nargs=2, metavar="MODEL", help="score the second against the first")
    args = parser.parse_args()

    if args.compare:
        first, second = results = [scored(name, TESTS) for name in args.compare]
        for test in TESTS:
            print(table(dict(zip(args.compare, results, strict=True)), test))
            print(f"Change in cross-turn F1: {difference(second[test], first[test], 'cross_')}\n")
        return
    if not (args.folder / "codiabert" / "README.md").exists():
        train(load_recipe(RECIPES / "small-pronouns.yaml", [f"output={args.folder / 'codiabert'}"]))
    variants, encodings = (
        {
            name: run(name, [*args.set, *settings], tests, args.folder)
            for name, settings in group.items()
            if name in (args.only or group)
        }
        for group, tests in ((VARIANTS, TESTS), (ENCODINGS, TESTS[:1]))
    )
    if args.only:
        return
    print(*(table(variants, test) for test in TESTS), table(encodings, TESTS[0]), sep="\n\n")
    print(
        {
            name: f"{result['cpu_seconds']:.0f} s of training"
            for name, result in (variants | encodings).items()
        }
    )
    plot_analyses(
        {name: variants[name][TESTS[0]] | {"alpha": variants[name]["alpha"]} for name in PLOTTED}, args.plot
    )


if __name__ == "__main__":
    main()
