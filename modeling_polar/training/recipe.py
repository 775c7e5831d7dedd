"""A recipe: one YAML file that describes a training run."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

RECIPE_VERSION = 1
_TEACHER = "_teacher-"


@dataclass
class Recipe:
    """
    Args:
        task: what to train; a key of `TASKS`.
        backbone: a Hub id or folder: a plain encoder, or a model of this library to continue from.
        output: the folder for checkpoints and the final model.
        data: `train` and `validation`, each a file or `corpus:split`, and the task's own options.
        model: fields of the model's config.
        backbone_options: changes to the backbone's config.
        adapter: fields of a `peft.LoraConfig`. Without it, the backbone's own weights are trained.
        backbone_learning_rate: the rate for those weights; 0 freezes them.
        early_stopping: stop after this many evaluations without improvement.
        training: fields of `transformers.TrainingArguments`.
        card: `license`, `language`, `data` and `limits` for the model card.
        earlier: the recipe whose output is `backbone`. A file gets one by naming it as its `backbone`.
    """

    task: str
    backbone: str
    output: str
    data: dict[str, Any]
    model: dict[str, Any] = field(default_factory=dict)
    backbone_options: dict[str, Any] = field(default_factory=dict)
    adapter: dict[str, Any] | None = None
    backbone_learning_rate: float | None = None
    early_stopping: int | None = None
    training: dict[str, Any] = field(default_factory=dict)
    card: dict[str, Any] = field(default_factory=dict)
    version: int = RECIPE_VERSION
    earlier: "Recipe | None" = None

    @property
    def seed(self) -> int:
        return int(self.training.get("seed", 42))

    @property
    def cache(self) -> Path:
        """A folder that a run shares with its teachers. The Trainer would delete one named `checkpoint-*`."""
        output = Path(self.output)
        return (output.parent if output.name.startswith(_TEACHER) else output) / "_cache"

    def teachers(self) -> list["Recipe"]:
        """For each of `data.teacher_seeds`, this run with that seed and `data.teacher_settings` on top."""
        seeds, changes = self.data.get("teacher_seeds") or [], self.data.get("teacher_settings") or {}
        if not isinstance(seeds, list) or not all(isinstance(seed, int) for seed in seeds):
            raise ValueError(f"data.teacher_seeds is {seeds!r}; give a list of whole numbers, such as [1, 2]")
        if not isinstance(changes, dict) or not all(
            key in ("model", "training") and isinstance(value, dict) for key, value in changes.items()
        ):
            raise ValueError("data.teacher_settings holds changes to `model` and to `training`")
        if seeds and "window" in changes.get("model", {}):
            raise ValueError(
                "data.teacher_settings cannot change the window: teachers rank the same candidates"
            )
        return [
            dataclasses.replace(
                self,
                output=str(Path(self.output) / f"{_TEACHER}{seed}"),
                data=self.data | {"teacher_seeds": []},
                earlier=None,
                model=self.model | changes.get("model", {}),
                training=self.training | changes.get("training", {}) | {"seed": seed, "push_to_hub": False},
            )
            for seed in seeds
        ]

    def data_options(self, **defaults: Any) -> dict[str, Any]:
        """`data` filled up with a task's defaults. A key that the task does not know is an error."""
        known = {"train": None, "validation": None, **defaults}
        if unknown := sorted(self.data.keys() - known.keys()):
            raise ValueError(
                f"the {self.task} task has no data option {unknown[0]}; it has {', '.join(known)}"
            )
        if not self.data.get("train"):
            raise ValueError("the recipe names no data.train")
        return known | self.data


def load_recipe(path: str | Path, overrides: Sequence[str] = ()) -> Recipe:
    """Read a recipe, with the one it `extends` beneath it and `dotted.key=value` overrides on top."""
    return _load(Path(path), overrides, ())


def _load(path: Path, overrides: Sequence[str], later: tuple[Path, ...]) -> Recipe:
    if path.resolve() in later:
        raise ValueError(f"{path}: the recipe is its own backbone")
    settings = _read(path, ())
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals:
            raise ValueError(f"--set {override}: write KEY=VALUE, such as training.max_steps=10")
        change = _parse(text, f"--set {key}")
        for name in reversed(key.split(".")):
            change = {name: change}
        settings = _merge(settings, change)
    if settings.get("version", RECIPE_VERSION) != RECIPE_VERSION:
        raise ValueError(f"{path}: recipe version {settings['version']} needs a newer modeling-polar")
    names = [field.name for field in dataclasses.fields(Recipe) if field.name != "earlier"]
    if unknown := sorted(settings.keys() - set(names)):
        raise ValueError(f"{path}: unknown key {unknown[0]}; a recipe has {', '.join(names)}")
    if missing := [name for name in names[:4] if name not in settings]:
        raise ValueError(f"{path}: the recipe lacks {', '.join(missing)}")
    for name in ("data", "model", "backbone_options", "training", "card"):
        if not isinstance(settings.get(name, {}), dict):
            raise ValueError(f"{path}: {name} must hold `key: value` lines")
    if _is_recipe(settings["backbone"]):
        earlier = _load(Path(settings["backbone"]), (), (*later, path.resolve()))
        settings |= {"backbone": earlier.output, "earlier": earlier}
    return Recipe(**settings)


def _is_recipe(backbone: object) -> bool:
    return str(backbone).endswith((".yaml", ".yml"))


def _read(path: Path, seen: tuple[Path, ...]) -> dict[str, Any]:
    if path.resolve() in seen:
        raise ValueError(f"{path}: the recipe extends itself")
    settings = _parse(path.read_text("utf-8-sig"), str(path))
    if not isinstance(settings, dict):
        raise ValueError(f"{path}: a recipe is a YAML mapping with task, backbone, output and data")
    if _is_recipe(settings.get("backbone")):
        settings["backbone"] = str(path.parent / settings["backbone"])
    if parent := settings.pop("extends", None):
        return _merge(_read(path.parent / parent, (*seen, path.resolve())), settings)
    return settings


def _parse(text: str, place: str) -> Any:
    try:
        return _with_floats(yaml.safe_load(text))
    except yaml.YAMLError as error:
        raise ValueError(f"{place}: not valid YAML: {' '.join(str(error).split())}") from error


def _with_floats(value: Any) -> Any:
    """YAML 1.1 reads `5e-4` as a string."""
    if isinstance(value, dict):
        return {key: _with_floats(item) for key, item in value.items()}
    mantissa, _, exponent = str(value).partition("e-")
    return float(value) if mantissa.isdecimal() and exponent.isdecimal() else value


def _merge(base: dict[str, Any], change: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in change.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if nested else value
    return merged
