"""With a Hub that never answers, cached models load at once and missing ones fail soon."""

import json
import select
import shutil
import socket

import pytest
from huggingface_hub import constants

from modeling_polar import DialogueTokenizer, ModelError, ReplyLinker, Stream, load_model
from modeling_polar.hub.packing import pack
from modeling_polar.runtime import STARTERS, downloads
from modeling_polar.runtime.sources import FOLDER

COMMIT = "1234" * 10


@pytest.fixture
def was_called(monkeypatch, tmp_path):
    """Puts a silent server on loopback in the Hub's place, and empties the cache."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        for name, value in [
            ("ENDPOINT", address),
            ("HUGGINGFACE_CO_URL_TEMPLATE", template),
            ("HF_HUB_CACHE", str(tmp_path / "cache")),
            ("HF_HUB_OFFLINE", False),
            ("HF_HUB_ETAG_TIMEOUT", 1),  # so that a stray call fails its test, and does not hang it
        ]:
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloads, "_PATIENCE", 0.5)
        yield lambda: bool(select.select([server], [], [], 0)[0])


@pytest.fixture
def starter(bert, tmp_path, was_called):
    """A starter that was packed on the cached backbone `me/tiny`."""
    repository = tmp_path / "cache" / "models--me--tiny"
    shutil.copytree(bert, repository / "snapshots" / COMMIT)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(COMMIT)
    model = ReplyLinker.from_backbone(bert, ranker_size=8)
    model.config.backbone_name = "me/tiny"
    for part in (model, DialogueTokenizer.from_backbone(bert)):
        part.save_pretrained(tmp_path / "run")
    (tmp_path / "run" / "README.md").touch()
    pack(tmp_path / "run", tmp_path / "starter")
    return tmp_path / "starter"


@pytest.mark.parametrize("name", STARTERS)
def test_every_starter_is_pinned(name):
    assert len(json.loads((FOLDER / name / "config.json").read_text())["backbone_revision"]) == 40


def test_a_cached_pinned_backbone_takes_no_network_call(starter, was_called):
    assert load_model(starter)[0].config.backbone_revision == COMMIT and not was_called()


def test_an_unpinned_backbone_comes_from_the_cache_once_the_hub_is_silent(starter, was_called):
    (starter / "config.json").write_text((starter / "config.json").read_text().replace(f'"{COMMIT}"', "null"))
    assert isinstance(load_model(starter)[0], ReplyLinker) and was_called()


def test_a_missing_or_half_downloaded_model_is_named_with_the_way_to_get_it(starter, tmp_path):
    next(tmp_path.glob("cache/*/snapshots/*/tokenizer.json")).unlink()
    with pytest.raises(ModelError, match=f"hf download me/tiny .* --revision {COMMIT}"):
        Stream(replies_model=starter)
    with pytest.raises(ModelError, match="hf download me/other"):
        load_model("me/other")
