"""`polar train`, `polar evaluate` and `polar export`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from .. import views
from . import options as shared
from .output import check_outputs, interrupted, json_line, progress, quiet_loading


class ListsTasks(TyperCommand):
    """Reads the table of tasks only when the help is shown, so that other commands import no `training`."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        from ..training.tasks import BENCHMARKS

        formatter.write_paragraph()
        formatter.write_text(f"TASK is one of {', '.join(BENCHMARKS)}.")


def train(
    recipe: Annotated[Path, Argument(help="A YAML recipe; see examples/recipes.")],
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a setting, such as training.max_steps=10."),
    ] = None,
) -> None:
    """Train a model from a recipe. Run it again to resume."""
    from ..training.recipe import load_recipe

    settings = load_recipe(recipe, overrides or ())
    from ..training.trainer import train

    try:
        trainer = train(settings)
    except KeyboardInterrupt:
        raise interrupted(
            f"Its checkpoints so far are in {settings.output}; run it again to resume."
        ) from None
    if trainer.is_world_process_zero():
        print(f"Saved the model in {settings.output}", file=sys.stderr)


def evaluate(
    task: Annotated[str, Argument(help="What to score; see below.")],
    data: Annotated[str, Argument(help="A file, a corpus folder, or a corpus name such as duconv:test.")],
    model: Annotated[
        str | None, Option(help="A folder, a Hub id or a starter. By default, the data's starter.")
    ] = None,
    split: Annotated[str, Option(help="The split, where DATA is a whole corpus.")] = "test",
    predictions: Annotated[Path | None, Option(help="Write the predictions here.", metavar="OUT")] = None,
    plot: Annotated[
        Path | None, Option(help="Draw the papers' analyses into this image.", metavar="OUT")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print the scores as one JSON object.")] = False,
    device: shared.Device = None,
    int8: shared.Int8 = False,
) -> None:
    """Score a model with a benchmark's own measures."""
    from ..training.tasks import benchmark_task

    if task not in benchmark_task(task).plots and plot:
        raise ValueError(f"the {task} task has no plots")
    check_outputs([predictions, plot], [data])
    quiet_loading()
    from ..evaluation.scoring import alpha_history, evaluate

    with progress("Evaluating") as advance:
        scores, lines = evaluate(task, data, model, split=split, device=device, int8=int8, progress=advance)
    print(json_line(scores) if json else "\n".join(_readable(scores)))
    if predictions:
        with views.atomic_write(predictions) as output:
            output.writelines(f"{line}\n" for line in lines)
    if plot:
        from ..views.plots import plot_analyses

        if "breakdown" not in scores:
            raise ValueError(f"{data} has no gold labels to plot")
        plot_analyses({Path(scores["model"]).name: scores | {"alpha": alpha_history(scores["model"])}}, plot)


def export(
    model: Annotated[str, Argument(help="A starter, a training run or its adapter, or a Hub id.")],
    folder: Annotated[Path, Argument(metavar="DIR")],
    onnx: Annotated[bool, Option("--onnx", help="Add ONNX graphs, in fp32 and in int8.")] = False,
    push: Annotated[str | None, Option(help="Then upload it to this Hub repository.", metavar="REPO")] = None,
    private: Annotated[bool, Option("--private", help="Create that repository as a private one.")] = False,
) -> None:
    """Write a checkpoint that loads without this library."""
    quiet_loading()
    from ..hub import publishing

    publishing.export(model, folder, onnx=onnx)
    print(f"Wrote {folder}", file=sys.stderr)
    if push:
        print(publishing.push(folder, push, private=private or None))


def _readable(scores: dict[str, Any], indent: str = "") -> list[str]:
    def shown(value: Any) -> str:
        return f"{value:.{3 if 0 < value < 1 else 1}f}" if isinstance(value, float) else str(value)

    lines = []
    for name, value in scores.items():
        if name == "breakdown" or name.endswith("_interval"):
            continue
        if isinstance(value, dict) and any(isinstance(item, dict) for item in value.values()):
            lines += [indent + name, *_readable(value, indent + "  ")]
            continue
        text = (
            "  ".join(f"{key} {shown(item)}" for key, item in value.items())
            if isinstance(value, dict)
            else shown(value)
        )
        if interval := scores.get(f"{name}_interval"):
            text += f"  (95%: {interval[0]:.1f} to {interval[1]:.1f})"
        lines.append(f"{indent + name:<28}{text}")
    return lines
