"""Options that several commands share."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from ..chats import FORMATS


class Part(StrEnum):
    replies = "replies"
    roles = "roles"


Format = Annotated[
    str | None, Option(help=f"One of {', '.join(FORMATS)}. By default, told from the content.")
]
Encoding = Annotated[
    str | None, Option(help="The encoding of a file that is not UTF-8, such as gbk or cp1252.")
]
DateOrder = Annotated[str | None, Option(help="dmy, mdy or ymd, where the file's dates leave it open.")]
Channel = Annotated[str | None, Option(help="Keep only this channel.")]
Since = Annotated[str | None, Option(help="Keep messages from this ISO date or time on.")]
Until = Annotated[str | None, Option(help="Keep messages up to this ISO date or time.")]
Last = Annotated[int | None, Option(help="Keep the last N messages of each channel.", metavar="N")]

Only = Annotated[Part | None, Option(help="Report only this part. Replies alone are much faster.")]
Bot = Annotated[
    list[str] | None,
    Option(help="Say whether each message is for this bot. Repeat for aliases.", metavar="NAME"),
]
RepliesModel = Annotated[str | None, Option(help="Your own reply model: a folder or a Hub id.")]
RolesModel = Annotated[str | None, Option(help="Your own role model: a folder or a Hub id.")]
Language = Annotated[str | None, Option(help="en or zh. By default, detected.")]
Device = Annotated[str | None, Option(help="A torch device, such as cuda. By default, the CPU.")]
Int8 = Annotated[bool, Option("--int8", help="Run the models in int8 through ONNX Runtime.")]
