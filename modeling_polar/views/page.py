"""One self-contained web page to explore a chat. It works offline and loads nothing."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from .._files import StrPath, atomic_write
from .fields import Analysis
from .page_data import page_data
from .text import one_line

# They share one scope, in this order.
_SCRIPTS = (
    *("common.js", "search.js", "address.js", "message.js", "log.js", "inspector.js", "graph.js"),
    *("overview.js", "panels.js", "navigation.js", "controls.js"),
)


def write_html(analyses: Iterable[Analysis], path: StrPath, *, title: str, bots: Iterable[str] = ()) -> None:
    """Write the page for `analyses` to `path`, atomically. `bots` adds to those known by their names."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, keep_trailing_newline=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    template = environment.from_string(_asset("page.html"))
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    with atomic_write(path) as file:
        file.writelines(
            template.generate(
                title=one_line(title),
                data=page_data(analyses, bots),
                style=style,
                script=script,
                policy=_content_security_policy(style, script),
            )
        )


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _content_security_policy(style: str, script: str) -> str:
    """Allow the page's own style and script, no request at all, and no markup built from strings."""
    return (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
