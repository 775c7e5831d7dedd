"""The long runs of `polar analyze`: one chat with a progress bar, and many chats into a folder."""

import hashlib
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from .. import __version__, views
from .._files import atomic_write, remove_drafts
from ..chats import ChatError, Message, read_chat
from .output import check_outputs, interrupted, json_line, progress, quiet_loading, report

if TYPE_CHECKING:
    from ..analysis import Analysis, Stream


def analyses_of(
    messages: Sequence[Message], name: str, settings: dict[str, Any], kind: "type[Stream] | None" = None
) -> Iterator["Analysis"]:
    from ..analysis import Stream

    quiet_loading()
    live = (kind or Stream)(**settings)
    with progress(f"Analysing {name}") as advance:
        for analysis in live.extend(messages):
            yield analysis
            advance(1 / len(messages))


def write_outputs(
    analyses: Sequence["Analysis"], paths: Mapping[str, Path | None], title: str, bots: Sequence[str] | None
) -> None:
    """Write the file that each flag of `paths` names."""
    from ..analysis.reporting import threads_of

    for kind, path in paths.items():
        if path is None:
            continue
        if kind == "html":
            views.write_html(analyses, path, title=title, bots=bots or ())
        elif kind == "threads":
            with atomic_write(path) as file:
                file.writelines(f"{json_line(thread)}\n" for thread in threads_of(analyses))
        else:
            (views.write_csv if kind == "csv" else views.write_messages_csv)(analyses, path)
        print(f"Wrote {path}", file=sys.stderr)


def analyze_many(files: list[str], folder: Path, reading: dict[str, Any], settings: dict[str, Any]) -> None:
    """Under `accelerate launch` or `torchrun`, each process takes its share. A bad chat stops no other."""
    paths = sorted({Path(os.path.abspath(file)) for file in files})  # noqa: PTH100 (links keep their names)
    root = Path(os.path.commonpath([path.parent for path in paths]))
    if settings["device"] == "cuda" and "LOCAL_RANK" in os.environ:
        settings = settings | {"device": f"cuda:{os.environ['LOCAL_RANK']}"}
    share = paths[int(os.environ.get("RANK", "0")) :: int(os.environ.get("WORLD_SIZE", "1"))]
    targets = [folder / f"{path.relative_to(root)}.jsonl" for path in share]
    for target in targets:
        target.parent.mkdir(parents=True, exist_ok=True)
    check_outputs(targets, files)

    method, finished = _method(settings), 0
    try:
        for path, target in zip(share, targets, strict=True):
            try:
                messages = read_chat(path, **reading)
            except ChatError as error:
                report("error", error)
                continue
            _analyze_into(target, path, messages, settings, method)
            finished += 1
    except KeyboardInterrupt:
        raise interrupted(
            f"{finished} of {len(share)} chats are finished in {folder}; the same command does the rest."
        ) from None
    if finished < len(share):
        raise typer.Exit(2)


def _method(settings: dict[str, Any]) -> dict[str, Any]:
    """All but the chat that a result depends on."""
    from ..analysis.shared import DEFAULT_REPLIES
    from ..analysis.stream import LANGUAGES
    from ..runtime.downloads import cached_folder
    from ..runtime.onnx_folders import fingerprint
    from ..runtime.sources import model_folder

    names = [settings["replies_model"] or DEFAULT_REPLIES]
    if settings["only"] != "replies":
        names += (
            [settings["roles_model"]] if settings["roles_model"] else [f"roles-{code}" for code in LANGUAGES]
        )
    folders = [model_folder(name) or cached_folder(name) for name in names]
    return {
        "version": __version__,
        "options": {name: settings[name] for name in ("only", "bot", "language", "int8")},
        "models": [fingerprint(place) if place else name for name, place in zip(names, folders, strict=True)],
    }


def _analyze_into(
    wanted: Path, source: Path, messages: Sequence[Message], settings: dict[str, Any], method: dict[str, Any]
) -> None:
    """Write the results, and beside them a hidden record of what made them, unless that is there already."""
    digest = hashlib.sha256()
    for message in messages:
        digest.update(json.dumps(message).encode())
    made_by = {"chat": digest.hexdigest(), **method}
    target = _place_for(wanted, source, made_by["chat"], messages)
    if target.exists() and _record(target).items() >= (made_by | {"result": _digest(target)}).items():
        print(f"Skipped {source.name}: {target} is up to date", file=sys.stderr)
        return
    if target != wanted:
        report("warning", f"{wanted} belongs to another chat, so {source} goes to {target.name}")

    unfinished = target.with_name(f"{target.name}.unfinished")
    remove_drafts(target)
    with atomic_write(target) as output:
        try:
            for analysis in analyses_of(messages, source.name, settings):
                output.write(f"{json_line(analysis)}\n")
        except KeyboardInterrupt:
            if output.tell():
                with atomic_write(unfinished) as part, Path(output.name).open(encoding="utf-8") as lines:
                    part.writelines(lines)
                print(f"Wrote the start of {source.name} to {unfinished}", file=sys.stderr)
            raise
    with atomic_write(_record_file(target)) as output:
        json.dump(made_by | {"source": str(source), "result": _digest(target)}, output)
    unfinished.unlink(missing_ok=True)
    print(f"Wrote {target}", file=sys.stderr)


def _place_for(wanted: Path, source: Path, chat: str, messages: Sequence[Message]) -> Path:
    """The first of NAME.jsonl, NAME.2.jsonl, ... that does not hold another chat's results."""

    def fits(target: Path) -> bool:
        if not target.exists():
            return True
        if record := _record(target):
            return record.get("source") == str(source) or record.get("chat") == chat
        with target.open("rb") as lines:  # without a record, results are known by their messages
            try:
                stored = (json.loads(line)["text"] for line in lines)
                return all(text == message["text"] for text, message in zip(stored, messages, strict=False))
            except (ValueError, LookupError, TypeError):
                return False

    return next(filter(fits, (wanted.with_suffix(f".{n}.jsonl") if n > 1 else wanted for n in count(1))))


def _record_file(target: Path) -> Path:
    return target.with_name(f".{target.name}.source")


def _record(target: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(_record_file(target).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
