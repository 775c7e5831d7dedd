"""Privacy and licences on the way to and from a stand-in for the Hub."""

from functools import partial

import pytest
from fake_hub import fake_hub
from huggingface_hub import HfApi, ModelCard, hf_hub_download
from samples import ROOT

from modeling_polar import load_model
from modeling_polar.hub import publishing


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with fake_hub(tmp_path / "home") as server:
        here = {"endpoint": server.url, "token": "hf_test"}
        monkeypatch.setattr(publishing, "get_token", lambda: "hf_test")
        monkeypatch.setattr(publishing, "HfApi", partial(HfApi, **here))
        monkeypatch.setattr(
            publishing, "hf_hub_download", partial(hf_hub_download, cache_dir=tmp_path, **here)
        )
        yield server


def test_a_private_push_to_a_public_repository_is_refused(hub, tmp_path):
    (tmp_path / "README.md").write_text("a secret")
    hub.repositories["me/open"] = {}
    with pytest.raises(ValueError, match="exists and is public, so nothing was sent"):
        publishing.push(tmp_path, "me/open", private=True)
    assert hub.repositories["me/open"] == {}
    publishing.push(tmp_path, "me/new", private=True)
    assert hub.private == {"me/new"} and hub.repositories["me/new"]["README.md"] == b"a secret"


@pytest.mark.parametrize("text", ["Made with modeling-polar.", "My own words."])
def test_an_export_from_the_hub_keeps_the_licence(text, hub, tmp_path, monkeypatch):
    hub.repositories["me/model"] = {"README.md": f"---\nlicense: cc-by-sa-4.0\n---\n{text}\n".encode()}
    monkeypatch.setattr(
        publishing, "load_model", lambda name: load_model(ROOT / "tests/fixtures/format-1/MpcBertModel")
    )
    publishing.export("me/model", tmp_path / "copy")
    card = ModelCard.load(tmp_path / "copy" / "README.md")
    assert card.data.license == "cc-by-sa-4.0" and "not stated" not in card.text
