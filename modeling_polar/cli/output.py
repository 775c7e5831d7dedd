"""How commands print: results to standard output; progress, warnings and errors to standard error."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from .._files import check_writable

# Characters that would act on a terminal, or that some tools take for the end of a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_PLAIN_INTERVAL = 20


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def json_line(value: Any) -> str:
    return _escaped(json.dumps(value, ensure_ascii=False))


def report(level: str, problem: object) -> None:
    if isinstance(problem, OSError) and problem.filename:
        problem = f"{problem.filename}: {problem.strerror}"
    print(f"polar: {level}: {_escaped(' '.join(str(problem).splitlines()))}", file=sys.stderr)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str] = ()) -> None:
    """Refuse, before the work starts, an output that is unwritable, is named twice, or is an input."""
    taken = {Path(name).resolve(): "it is also the input" for name in inputs}
    for path in filter(None, outputs):
        if cause := taken.get(path.resolve()):
            raise ValueError(f"{path}: cannot write there, as {cause}; name another file")
        taken[path.resolve()] = "it is given for two outputs"
        try:
            check_writable(path)
        except OSError as error:
            raise ValueError(
                f"{path}: cannot write there ({error.strerror}); name a file in a folder open to you"
            ) from error


def interrupted(kept: str) -> typer.Exit:
    """Say what Ctrl-C has left, and give the exception that ends the command."""
    print(f"Interrupted. {_escaped(kept)}", file=sys.stderr)
    return typer.Exit(130)


def quiet_loading() -> None:
    """Keep the bar for downloads, and drop the one for reading weights from disk."""
    from ..runtime import sources

    sources.loading_bar = False


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with each share of the work done. Off a terminal, it prints plain lines."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(
            console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
        ) as bar:
            task = bar.add_task(_escaped(label).replace("[", r"\["), total=1)
            yield lambda share: bar.advance(task, share)
        return

    start = last = time.monotonic()
    done = 0.0

    def advance(share: float) -> None:
        nonlocal done, last
        done += share
        if (now := time.monotonic()) - last > _PLAIN_INTERVAL and 0 < done < 0.999:
            last = now
            minutes, seconds = divmod(round((now - start) * (1 - done) / done), 60)
            print(f"{_escaped(label)}: {done:.0%}, {minutes}:{seconds:02} left", file=sys.stderr)

    yield advance
