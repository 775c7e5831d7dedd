"""`polar read`, `polar analyze` and `polar stream`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import views
from ..chats import read_chat
from . import options as shared
from .output import check_outputs, interrupted, json_line, quiet_loading
from .runs import analyses_of, analyze_many, write_outputs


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
    messages_csv: Annotated[
        Path | None, Option(help="Write a table with a row per message.", metavar="OUT")
    ] = None,
    threads: Annotated[
        Path | None, Option(help="Write each thread as a line of JSON, with its transcript.", metavar="OUT")
    ] = None,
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
    if threads and only == "roles":
        raise ValueError("--threads lists threads, which --only roles leaves out")
    outputs = {"html": html, "csv": csv, "messages-csv": messages_csv, "threads": threads}
    if output_dir:
        if given := [f"--{kind}" for kind, path in outputs.items() if path]:
            raise ValueError(f"{given[0]} takes one chat, and does not go with --output-dir")
        analyze_many(files, output_dir, reading, settings)
        return
    if len(files) > 1:
        raise ValueError("for several chats, name a folder for the results with --output-dir")
    check_outputs(outputs.values(), files)

    name = Path(files[0]).name
    messages = read_chat(files[0], **reading)
    view = None if json or any(outputs.values()) else views.TerminalView()
    kept, done = [], 0
    try:
        for analysis in analyses_of(messages, name, settings):
            if json:
                print(json_line(analysis), flush=True)
            if view:
                view.show(analysis)
            if any(outputs.values()):
                kept.append(analysis)
            done += 1
    except KeyboardInterrupt:
        # What a finished run wrote earlier is worth more than this part, so it stays.
        paths = {
            kind: path.with_stem(f"{path.stem}.unfinished") if path.is_file() else path
            for kind, path in outputs.items()
            if path and kept
        }
        write_outputs(kept, paths, f"{name} (unfinished)", bot)
        places = " and ".join(map(str, paths.values())) or "standard output"
        raise interrupted(
            f"The first {done} of {len(messages)} messages are in {places}."
            if done
            else "Nothing was finished."
        ) from None
    if view:
        view.finish()
    write_outputs(kept, outputs, "Chat" if name == "-" else name, bot)


def stream(
    only: shared.Only = None,
    bot: shared.Bot = None,
    replies_model: shared.RepliesModel = None,
    roles_model: shared.RolesModel = None,
    language: shared.Language = None,
    device: shared.Device = None,
    int8: shared.Int8 = False,
    state: Annotated[
        Path | None, Option(help="Keep the stream in this file, and go on from it.", metavar="FILE")
    ] = None,
) -> None:
    """Read a JSON message per line from standard input, and print its analysis at once."""
    from ..analysis.lines import LineStream

    quiet_loading()
    live = LineStream(_settings(only, bot, replies_model, roles_model, language, device, int8), state)
    try:
        for line in sys.stdin.buffer:
            live.feed(line, lambda answer: print(json_line(answer), flush=True))
    except KeyboardInterrupt:
        raise interrupted(f"The state is in {state}." if state else "Only --state keeps a stream.") from None


def _settings(only: shared.Part | None, *values: Any) -> dict[str, Any]:
    names = ("bot", "replies_model", "roles_model", "language", "device", "int8")
    return {"only": only and only.value, **dict(zip(names, values, strict=True))}
