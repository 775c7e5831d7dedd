"""WeChat as a table, from WeChatMsg (MemoTrace) or PyWxDump."""

import re
from collections.abc import Iterator

from ..errors import ChatError
from ..message import Message
from ..source import Source
from . import table
from .fields import Record, to_messages

# For each exporter's layout, the column of each field.
_LAYOUTS = (
    {"text": "StrContent", "type": "Type", "timestamp": "StrTime", "own": "IsSender", "seconds": "CreateTime"}
    | {"speaker": "Remark", "nickname": "NickName", "account": "Sender"},
    {"text": "内容", "type": "类型", "remark": "备注", "timestamp": "时间", "speaker": "发送人"},
    {"text": "msg", "type": "type_name", "own": "is_sender", "timestamp": "CreateTime", "speaker": "talker"},
)
_THOUSANDS = re.compile(r"[,.\s](?=\d{3}$)")
_TEXTS = ("1", "文本")
_EVENTS = ("", "10000", "10002", "系统消息", "系统通知", "拍一拍")
# These messages hold XML in place of text.
_PLACEHOLDERS = {
    "3": "图片",
    "34": "语音",
    "42": "名片",
    "43": "视频",
    "47": "表情包",
    "48": "位置",
    "50": "通话",
}


def find_columns(cells: tuple[str, ...]) -> dict[str, int]:
    """The column of each field, if these cells are an exporter's header."""
    positions = {_key(cell): position for position, cell in enumerate(cells)}
    for layout in _LAYOUTS:
        names = [_key(name) for name in layout.values()]
        if all(name in positions for name in names[:3]):
            columns = {
                field: positions[name] for field, name in zip(layout, names, strict=True) if name in positions
            }
            return {"speaker": columns.get("own", columns["type"]), **columns}
    return {}


def read(source: Source) -> list[Message]:
    """Read a table. People go by the name that the exporting user gave them."""
    header = table.find_header(source, find_columns)
    if header is None:
        raise ChatError(f"{source.name}: no header row of a WeChat table; try --format csv")
    return to_messages(_records(source, header), source)


def _records(source: Source, header: table.Header) -> Iterator[Record]:
    has_names = header.columns["speaker"] != header.columns.get("own")
    for index, row in table.rows(source, header):
        kind, text = _type(row.get("type", "")), row["text"]
        if kind not in _TEXTS + _EVENTS and (not text or text.lstrip().startswith("<")):
            text = f"[{_PLACEHOLDERS.get(kind, '其他消息')}]"
        speaker = (row.get("speaker") or row.get("nickname") or row.get("account") or "").strip()
        if not has_names or not speaker:
            speaker = "我" if row.get("own") == "1" else "对方"
        fields = {
            "kind": "system" if kind in _EVENTS else "message",
            "speaker": speaker,
            "account": row.get("account"),
            "text": text,
            "timestamp": row.get("timestamp") or row.get("seconds"),
        }
        yield Record(fields, str(index), source.place(index))


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _type(cell: str) -> str:
    """A type's name or number. A spreadsheet may have written 10000 as 10,000, 10000.0 or 1E+04."""
    try:
        return f"{float(_THOUSANDS.sub('', cell)):.0f}"
    except ValueError:
        return cell.strip()
