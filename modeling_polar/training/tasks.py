"""The one table of tasks, which recipes, `polar evaluate` and the model cards read. It needs no torch."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple


class Task(NamedTuple):
    """
    Args:
        training: the module under `training` that has `prepare(recipe) -> Job`.
        evaluation: the module under `evaluation` that has `score(Request) -> Scored`.
        benchmarks: the names by which `polar evaluate` knows the task.
        plots: those of the benchmarks for which `--plot` draws something.
        pipeline: the name of the transformers pipeline that a trained model runs in.
        needs: what an exported checkpoint needs installed, for its card.
        call: further arguments of the pipeline call on that card.
    """

    training: str
    evaluation: str | None = None
    benchmarks: tuple[str, ...] = ()
    plots: tuple[str, ...] = ()
    pipeline: str | None = None
    needs: str = "torch and transformers"
    call: str = ""

    def module(self, side: str) -> ModuleType:
        """The task's code for "training" or for "evaluation"."""
        return import_module(f"modeling_polar.{side}.{getattr(self, side)}")


def _mpc(name: str, pipeline: str, call: str = "") -> Task:
    return Task("mpc.finetuning", "mpc", (name,), (name,), pipeline, call=call)


TASKS = {
    "roles": Task(
        "roles",
        "roles",
        benchmarks=("csrl", "srl"),
        plots=("csrl",),
        pipeline="conversational-srl",
        needs="torch, transformers, entmax and, for Chinese, rjieba",
    ),
    "references": Task("references.job", "references", ("references",), pipeline="conversational-srl"),
    "pronouns": Task("pronouns"),
    "replies": Task("replies", "replies", benchmarks=("replies",), pipeline="reply-linking"),
    "mpc-pretraining": Task("mpc.pretraining"),
    "addressee": _mpc("addressee", "addressee-recognition"),
    "speaker": _mpc("speaker", "speaker-identification"),
    "response": _mpc("response", "response-selection", ', candidates=["Good to hear.", "It is raining."]'),
    "turn-classification": Task("classification"),
    "sequence-classification": Task("classification"),
}
BENCHMARKS = {name: task for task in TASKS.values() for name in task.benchmarks}


def benchmark_task(name: str) -> Task:
    if name not in BENCHMARKS:
        raise ValueError(f"unknown task {name!r}; choose from {', '.join(BENCHMARKS)}")
    return BENCHMARKS[name]


def pipeline_task(pipeline: str | None) -> Task:
    """The first task whose models run in this pipeline, or a task that has none."""
    return next(task for task in TASKS.values() if task.pipeline == pipeline)
