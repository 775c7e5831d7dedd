"""Line plots of an evaluation's breakdowns, and of alpha over training."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

try:
    from matplotlib.figure import Figure
except ImportError as error:
    raise ValueError("plots need matplotlib: pip install matplotlib") from error

_AXES = {
    "turns_crossed": "turns between argument and predicate",
    "dialogue_length": "turns up to the predicate",
    "distance": "words between argument and predicate",
    "conversation_length": "utterances in the conversation",
}


def plot_analyses(runs: Mapping[str, Mapping[str, Any]], path: Path) -> None:
    """A panel per breakdown and a line per run. A run has `breakdown`, and may have (step, `alpha`)."""
    reference = next(iter(runs.values()))["breakdown"]
    alphas = {name: run["alpha"] for name, run in runs.items() if run.get("alpha")}
    count = len(reference) + bool(alphas)
    columns = min(count, 2)
    figure = Figure(figsize=(5 * columns, 3.4 * -(-count // columns)), layout="constrained")
    panels = [figure.add_subplot(-(-count // columns), columns, index + 1) for index in range(count)]
    colours = {name: f"C{index}" for index, name in enumerate(runs)}
    for panel, (key, buckets) in zip(panels, reference.items(), strict=False):
        measure = next(name for name in next(iter(buckets.values())) if name != "gold")
        labels = [f"{label}\nn={bucket['gold']}" for label, bucket in buckets.items()]
        for name, run in runs.items():
            panel.plot(
                labels,
                [run["breakdown"][key][label][measure] for label in buckets],
                "o-",
                label=name,
                color=colours[name],
            )
        panel.set(xlabel=_AXES.get(key, key), ylabel=measure.upper())
    for name, history in alphas.items():
        panels[-1].plot(*zip(*history, strict=True), color=colours[name])
        panels[-1].set(xlabel="training step", ylabel="alpha of entmax")
    for panel in panels:
        panel.grid(alpha=0.3)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].legend(frameon=False, fontsize="small")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)
