"""The words in a Slack message's blocks and attachments, in the markup that its `text` would have."""

from collections.abc import Iterator

from ..json_values import Node

_NO_TEXT = (
    "",
    "This content can't be displayed.",
    "This content can’t be displayed.",
    "[no preview available]",
)
_INLINE = {
    "user": ("user_id", "<@{}>"),
    "channel": ("channel_id", "<#{}>"),
    "usergroup": ("usergroup_id", "<!{}>"),
    "broadcast": ("range", "<!{}>"),
    "emoji": ("name", ":{}:"),
    "date": ("fallback", "{}"),
}
_ONE_LINE = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")


def full_text(entry: Node) -> str:
    """A person's blocks repeat their text, while an app's text may be no more than a summary of them."""
    text = "" if entry.text("text") in _NO_TEXT else entry.text("text")
    blocks = [
        block for block in entry.children("blocks", "block") if not text or block.text("type") != "rich_text"
    ]
    shown = "\n".join(filter(None, (line for block in blocks for line in _lines(block))))
    if shown and text not in shown:
        shown = text if shown in text else f"{text}\n{shown}"
    attached = (_attached(part) for part in entry.children("attachments", "attachment"))
    return shown or text or "\n".join(filter(None, attached)) or entry.text("text")


def _attached(part: Node) -> str:
    if (fallback := part.text("fallback")) not in _NO_TEXT:
        return fallback
    fields = (
        ": ".join(filter(None, (f.text("title"), f.text("value")))) for f in part.children("fields", "field")
    )
    blocks = (line for block in part.children("blocks", "block") for line in _lines(block))
    return "\n".join(filter(None, (part.text("pretext"), part.text("text", "title"), *fields, *blocks)))


def _lines(block: Node) -> Iterator[str]:
    if block.text("type") in _ONE_LINE:
        yield "".join(map(_inline, block.children("elements", "element"))).rstrip("\n")
    elif block.text("type") != "actions":
        yield (
            block.child("text").text("text")
            if isinstance(block.fields.get("text"), dict)
            else block.text("text")
        )
        for key in ("fields", "elements"):
            for child in block.children(key, "element"):
                yield from _lines(child)


def _inline(element: Node) -> str:
    kind = element.text("type")
    if kind in _INLINE:
        key, shape = _INLINE[kind]
        return shape.format(element.text(key))
    text = element.text("text").replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return f"<{element.text('url')}|{text}>" if kind == "link" else text
