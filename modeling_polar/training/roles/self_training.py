"""Self-training for roles: a trained model labels raw dialogues, and then learns from them too."""

from collections.abc import Sequence

from tqdm.auto import tqdm

from datasets_scripts.corpus import Row
from tokenization import DialogueTokenizer

from ...models import PolarForConversationalSRL
from ...models.polar_prediction import Request, predict_roles


def labelled_by(
    model: PolarForConversationalSRL, tokenizer: DialogueTokenizer, rows: Sequence[Row]
) -> list[Row]:
    """`rows` with the frames that `model` finds. Those in which it finds none are left out."""
    requests = [Request(row["turns"]) for row in rows]
    with tqdm(total=len(rows), desc="Labelling dialogues") as bar:
        results = predict_roles(
            model.eval(), tokenizer, requests, progress=lambda share: bar.update(int(share * len(rows) + 0.5))
        )
    # A verb that only the dictionary knows scores a half, and is no label of the model's own.
    own = ([frame | {"sense": ""} for frame in result.frames if frame["score"] > 0.5] for result in results)
    return [row | {"frames": frames} for row, frames in zip(rows, own, strict=True) if frames]
