"""`polar report`."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option

from ..chats import ChatWarning, read_chat
from ..chats.files import open_chat
from ..chats.selection import Selection
from ..chats.source import Source
from . import options as shared
from .output import check_outputs, interrupted, json_line
from .runs import analyses_of, write_outputs

if TYPE_CHECKING:
    from ..analysis import Analysis


def report(
    file: Annotated[str, Argument(help="A chat, what `analyze --json` printed, or - for standard input.")],
    json: Annotated[bool, Option("--json", help="Print the whole report as one JSON object.")] = False,
    html: Annotated[Path | None, Option(help="Also write a page to explore.", metavar="OUT")] = None,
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
    """Say which questions are still open, who promised what, and who helps whom."""
    from ..analysis.reporting.guesses import GUESSED
    from ..analysis.reporting.posts import posts_of
    from ..analysis.reporting.sources import CommitmentStream, read_saved
    from ..analysis.reporting.summary import is_guessed, report_on
    from ..views.terminal_report import print_report

    check_outputs([html], [file])
    name = "Chat" if file == "-" else Path(file).name
    models = {"replies_model": replies_model, "roles_model": roles_model, "language": language}
    narrowing: dict[str, Any] = {"channel": channel, "since": since, "until": until, "last": last}
    with open_chat(file, encoding, date_order) as chat:  # once, as a pipe can't be read again
        analyses = read_saved(chat) if isinstance(chat, Source) and format in (None, "jsonl") else []
        if analyses:
            messages = Selection.of(**narrowing).apply(list(analyses), chat.name)
        else:
            messages = read_chat(chat, format=format, date_order=date_order, **narrowing)

    if analyses:
        if given := [option for option, value in models.items() if value]:
            raise ValueError(
                f"{file}: it is analysed already, so --{given[0].replace('_', '-')} has no effect; "
                "leave that out, or give the chat itself"
            )
        analyses = cast("list[Analysis]", messages)
    else:
        settings = models | {"device": device, "int8": int8}
        try:
            analyses = list(analyses_of(messages, name, settings, CommitmentStream))
        except KeyboardInterrupt:
            raise interrupted("A report needs the whole chat; --last N takes a shorter one.") from None

    posts = posts_of(analyses)
    if is_guessed(posts):
        warnings.warn(GUESSED, ChatWarning, stacklevel=1)
    if json:
        print(json_line(report_on(posts)))
    else:
        print_report(posts, name)
    write_outputs(analyses, {"html": html}, name, None)
