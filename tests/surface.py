"""Describes what a program can use of the library. Run on a release, it prints that release's fixture."""

import dataclasses
import importlib
import inspect
import json

import typer

PACKAGES = ["modeling_polar", "datasets_scripts", "tokenization"] + [
    f"modeling_polar.{name}"
    for name in ("analysis", "chats", "metrics", "models", "starters", "training", "views")
]


def arguments(function):
    """Each argument as `name`, with `*` before it if it is keyword-only and `=default` after it."""
    return [
        "*" * (one.kind == one.KEYWORD_ONLY) + str(one.replace(annotation=one.empty))
        for one in inspect.signature(function).parameters.values()
    ]


def is_ours(value):
    return getattr(value, "__module__", "").startswith(tuple(PACKAGES))


def members(name, value):
    """The arguments of a function, of a class's own methods, or the fields of a config or a dict type."""
    if not inspect.isclass(value):
        return {name: arguments(value) if inspect.isfunction(value) else []}
    found = {name: []}
    if issubclass(value, dict):
        return {name: [f"*{key}" for key in value.__annotations__]}
    if hasattr(value, "model_type"):
        return {name: [f"*{field.name}={field.default!r}" for field in dataclasses.fields(value)]}
    for method in dir(value):
        member = inspect.getattr_static(value, method, None)
        member = getattr(member, "__func__", member)
        if (
            inspect.isfunction(member)
            and is_ours(member)
            and (method[0] != "_" or method in ("__init__", "__call__"))
        ):
            found[f"{name}.{method}"] = arguments(member)
    return found


def surface():
    from modeling_polar.cli import app

    names = {}
    for package in map(importlib.import_module, PACKAGES):
        for name in getattr(package, "__all__", ["metric_path"]):
            names |= members(f"{package.__name__}.{name}", getattr(package, name))
    group = typer.main.get_command(app)
    for name, command in {"": group, **group.commands}.items():
        names[f"polar {name}".strip()] = [
            "*" * flag.startswith("-") + flag + ("" if one.required else f"={one.default!r}")
            for one in command.params
            for flag in one.opts
        ]
    return names


if __name__ == "__main__":
    rows = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in surface().items())
    print("{", ",\n".join(rows), "}", sep="\n")
