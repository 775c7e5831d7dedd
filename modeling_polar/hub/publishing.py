"""Turns any model into a checkpoint that stands alone, and uploads it."""

import re
import shutil
from pathlib import Path

from huggingface_hub import HfApi, ModelCard, ModelCardData, get_token, hf_hub_download
from huggingface_hub.errors import RemoteEntryNotFoundError

from ..runtime.loading import load_model
from ..runtime.sources import explained, model_folder
from .model_card import write_model_card

# A run's working files: resumable checkpoints hold pickles, and the recipe may name local paths.
_NOT_UPLOADED = [
    "checkpoint-*",
    "_*",
    "adapter/*",
    "*.bin",
    "*.pt",
    "recipe.json",
    "trainer_state.json",
]


def export(name: str, folder: Path, *, onnx: bool = False) -> None:
    """Save a starter, an adapter or a checkpoint with merged weights, its code, its tokenizer and a card."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} exists and is not an empty folder; choose another, or remove it")
    model, tokenizer = load_model(name)
    existed, card = folder.exists(), _card_of(name)
    try:
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        if onnx:
            from ..runtime.onnx_export import export_onnx, finish_export

            export_onnx(model, folder)
            finish_export(model, tokenizer, folder)
    except BaseException:  # half an export would only stand in the next one's way
        shutil.rmtree(folder, ignore_errors=True)
        if existed:
            folder.mkdir(exist_ok=True)
        raise
    if card and "modeling-polar" in (text := card.read_text("utf-8")):
        renamed = re.sub(
            r'(?m)^checkpoint = ".*"$', lambda _: f'checkpoint = "{folder.resolve().name}"', text
        )
        (folder / "README.md").write_text(renamed, "utf-8")
    else:
        write_model_card(folder, model)
        if card:  # someone else's words may not fit the export, but their terms still hold
            terms = {
                key: value for key, value in ModelCard.load(card).data.to_dict().items() if "license" in key
            }
            ours = ModelCard.load(folder / "README.md")
            ours.data = ModelCardData(**ours.data.to_dict() | terms)
            ours.text = ours.text.replace(
                "Licence: not stated", f"Licence: {terms.get('license', 'not stated')}"
            )
            ours.save(folder / "README.md")


def _card_of(name: str) -> Path | None:
    if folder := model_folder(name):
        return folder / "README.md" if (folder / "README.md").exists() else None
    with explained(f"cannot get the card of {name}, which holds its licence", "check your connection"):
        try:
            return Path(hf_hub_download(name, "README.md"))
        except RemoteEntryNotFoundError:
            return None


def check_token() -> None:
    if not get_token():
        raise ValueError("pushing needs a Hugging Face token: run `hf auth login` or set HF_TOKEN")


def push(folder: Path, repository: str, *, private: bool | None = None) -> str:
    """Upload a checkpoint and return its address. The folder stays as it is, whatever happens."""
    try:
        check_token()
        api = HfApi()
        repository = api.create_repo(repository, exist_ok=True, private=private).repo_id
        if private and not api.repo_info(repository).private:
            raise ValueError("it exists and is public, so nothing was sent; make it private, or name another")
        api.upload_folder(
            repo_id=repository, folder_path=folder, ignore_patterns=[*_NOT_UPLOADED, "README.md"]
        )
        card = (folder / "README.md").read_text("utf-8")
        card = card.replace(f'checkpoint = "{folder.resolve().name}"', f'checkpoint = "{repository}"')
        api.upload_file(repo_id=repository, path_or_fileobj=card.encode(), path_in_repo="README.md")
    except Exception as error:  # the HTTP client's errors share no base class with the Hub's
        cause = " ".join(str(error).split())
        raise ValueError(
            f"the upload to {repository} failed: {cause}. The checkpoint is intact in {folder}"
        ) from error
    return f"{api.endpoint}/{repository}"
