"""The `polar` command. Commands import what they need when they run, so `read` and `--help` load no torch."""

import gc
import os
import sys
import warnings
from typing import Annotated

import typer

from .. import __version__
from . import chat_commands, model_commands, report_command
from .output import report

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for _command in (
    report_command.report,
    chat_commands.analyze,
    chat_commands.read,
    chat_commands.stream,
    model_commands.train,
    model_commands.evaluate,
    model_commands.export,
):
    app.command(cls=model_commands.ListsTasks if _command is model_commands.evaluate else None)(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Who replies to whom, who is addressed, and who did what in a conversation."""


def main() -> None:
    """Run a command. Bad input gets one line on standard error, and exit status 2."""
    for output in (sys.stdout, sys.stderr):
        if hasattr(output, "reconfigure"):
            output.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(100_000)  # importing torch makes a million objects, and none of them is garbage
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    warnings.showwarning = lambda message, *details, **more: report("warning", message)
    try:
        app(prog_name="polar")
    except (ValueError, OSError) as error:
        if os.environ.get("POLAR_DEBUG"):
            raise
        report("error", error)
        sys.exit(2)
