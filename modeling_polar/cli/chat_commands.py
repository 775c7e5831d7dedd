"""`polar read`, `polar analyze` and `polar stream`."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from .. import views
from ..chats import ChatError, Message, parse_json_line, read_chat, to_message
from . import options as shared
from .output import json_line, progress, quiet_loading, report

if TYPE_CHECKING:
    from ..analysis import Analysis, Stream


def read(
    file: Annotated[str, Argument(help="A chat: a file, a zip, a folder, or - for standard input.")],
    format: shared.Format = None,
    encoding: shared.Encoding = None,
    date_order: shared.DateOrder = None,
    channel: shared.Channel = None,
    since: shared.Since = None,
    until: shared.Until = None,
    last: shared.Last = None,
) -> None:
    """Print a chat's messages as read, one JSON object a line."""
    for message in read_chat(
        file,
        format=format,
        encoding=encoding,
        date_order=date_order,
        channel=channel,
        since=since,
        until=until,
        last=last,
    ):
        print(json_line(message))


def analyze(
    files: Annotated[list[str], Argument(help="Chats: files, zips, folders, or - for standard input.")],
    only: shared.Only = None,
    bot: shared.Bot = None,
    json: Annotated[bool, Option("--json", help="Print one JSON object per message.")] = False,
    html: Annotated[Path | None, Option(help="Write a page to explore.", metavar="OUT")] = None,
    csv: Annotated[Path | None, Option(help="Write who did what as a table.", metavar="OUT")] = None,
    output_dir: Annotated[
        Path | None, Option(help="Write FILE.jsonl here for each chat, skipping those done.")
    ] = None,
    replies_model: shared.RepliesModel = None,
    roles_model: shared.RolesModel = None,
    language: shared.Language = None,
    device: shared.Device = None,
    int8: shared.Int8 = False,
    format: shared.Format = None,
    encoding: shared.Encoding = None,
    date_order: shared.DateOrder = None,
    channel: shared.Channel = None,
    since: shared.Since = None,
    until: shared.Until = None,
    last: shared.Last = None,
) -> None:
    """Untangle a chat into threads, and show who answers whom and who did what."""
    reading: dict[str, Any] = {"format": format, "encoding": encoding, "date_order": date_order}
    reading |= {"channel": channel, "since": since, "until": until, "last": last}
    settings = _settings(only, bot, replies_model, roles_model, language, device, int8)
    if csv and only == "replies":
        raise ValueError("--csv lists roles, which --only replies leaves out")
    if output_dir:
        if html or csv:
            raise ValueError("--html and --csv take one chat, and do not go with --output-dir")
        _analyze_many(files, output_dir, reading, settings)
        return
    if len(files) > 1:
        raise ValueError("for several chats, name a folder for the results with --output-dir")
    for path in filter(None, (html, csv)):
        if not path.parent.is_dir() or path.is_dir() or path.resolve() == Path(files[0]).resolve():
            raise ValueError(f"{path}: cannot write there; name a new file in a folder that exists")

    name = Path(files[0]).name
    messages = read_chat(files[0], **reading)
    view = None if json or html or csv else views.TerminalView()
    kept = []
    for analysis in _analyses(messages, name, settings):
        if json:
            print(json_line(analysis), flush=True)
        if view:
            view.show(analysis)
        if html or csv:
            kept.append(analysis)
    if view:
        view.finish()
    if html:
        views.write_html(kept, html, title="Chat" if name == "-" else name)
    if csv:
        views.write_csv(kept, csv)
    for path in filter(None, (html, csv)):
        print(f"Wrote {path}", file=sys.stderr)


def stream(
    only: shared.Only = None,
    bot: shared.Bot = None,
    replies_model: shared.RepliesModel = None,
    roles_model: shared.RolesModel = None,
    language: shared.Language = None,
    device: shared.Device = None,
    int8: shared.Int8 = False,
) -> None:
    """Read a JSON message per line from standard input, and print its analysis at once."""
    live = _new_stream(_settings(only, bot, replies_model, roles_model, language, device, int8))
    for index, line in enumerate(sys.stdin.buffer):
        place = f"line {index + 1}"
        try:
            if not (text := line.decode("utf-8-sig").strip()):
                continue
            result: object = live.push(to_message(parse_json_line(text, place), str(index), place))
        except UnicodeDecodeError:
            result = {"error": f"{place}: not UTF-8", "line": index + 1}
        except ChatError as error:
            result = {"error": str(error), "line": index + 1}
        print(json_line(result), flush=True)


def _settings(only: shared.Part | None, *values: Any) -> dict[str, Any]:
    names = ("bot", "replies_model", "roles_model", "language", "device", "int8")
    return {"only": only and only.value, **dict(zip(names, values, strict=True))}


def _new_stream(settings: dict[str, Any]) -> "Stream":
    quiet_loading()
    from ..analysis import Stream

    return Stream(**settings)


def _analyses(messages: Sequence[Message], name: str, settings: dict[str, Any]) -> Iterator["Analysis"]:
    live = _new_stream(settings)
    with progress(f"Analysing {name}") as advance:
        for analysis in live.extend(messages):
            yield analysis
            advance(1 / len(messages))


def _analyze_many(files: list[str], folder: Path, reading: dict[str, Any], settings: dict[str, Any]) -> None:
    """Under `accelerate launch` or `torchrun`, each process takes its share. A bad chat stops no other."""
    paths = sorted({Path(os.path.abspath(file)) for file in files})  # noqa: PTH100 (links keep their names)
    root = Path(os.path.commonpath([path.parent for path in paths]))
    if settings["device"] == "cuda" and "LOCAL_RANK" in os.environ:
        settings = settings | {"device": f"cuda:{os.environ['LOCAL_RANK']}"}
    failed = False
    for path in paths[int(os.environ.get("RANK", "0")) :: int(os.environ.get("WORLD_SIZE", "1"))]:
        target = folder / f"{path.relative_to(root)}.jsonl"
        if target.exists():
            print(f"Skipped {path.name}: {target} exists", file=sys.stderr)
            continue
        try:
            messages = read_chat(path, **reading)
        except ChatError as error:
            report("error", error)
            failed = True
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        with views.atomic_write(target) as output:
            output.writelines(
                f"{json_line(analysis)}\n" for analysis in _analyses(messages, path.name, settings)
            )
        print(f"Wrote {target}", file=sys.stderr)
    if failed:
        raise typer.Exit(2)
