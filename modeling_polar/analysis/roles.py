"""Finds the frames of many messages at once. It is the one module of this package that loads torch."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..models.pipeline_roles import RoleContext
from ..models.polar_frames import Argument, Predicate, RoleFields
from ..models.polar_nodes import REPLY
from ..models.polar_prediction import Prediction, predict_roles
from ..runtime.loading import Loaded
from .implied import implied_frame
from .resolved import resolved_text
from .types import ImpliedFrame


class Found(RoleFields):
    implied_frames: list[ImpliedFrame]
    resolved_text: str


class RoleFinder(NamedTuple):
    loaded: Loaded

    def find(self, dialogues: Sequence[Sequence[Mapping[str, Any]]]) -> list[Found]:
        """The fields of each dialogue's last message, for which the others are context."""
        model, tokenizer = self.loaded
        dialogues = [turns[-1 - model.config.context_turns :] for turns in dialogues]
        contexts = [RoleContext(turns, first=len(turns) - 1) for turns in dialogues]
        # The model knows two participants: the message's speaker, and everyone else.
        requests = [
            context.request([turn["speaker"] == turns[-1]["speaker"] for turn in turns])
            for context, turns in zip(contexts, dialogues, strict=True)
        ]
        return [
            self._found(context, prediction)
            for context, prediction in zip(contexts, predict_roles(model, tokenizer, requests), strict=True)
        ]

    def _found(self, context: RoleContext, prediction: Prediction) -> Found:
        found: Found = {
            **context.results(prediction.frames, self.loaded[1])[0],
            "implied_frames": [
                implied_frame(context, reply, prediction.implied[reply["node"]])
                for reply in prediction.references
                if reply["kind"] == REPLY
            ],
            "resolved_text": resolved_text(context, prediction),
        }
        if not self.loaded[0].config.link_pronouns:  # the rules' scores are no chances
            _discount(found, context.messages[-1])
        return found


def _discount(found: Found, own: Mapping[str, Any]) -> None:
    """What a message borrows is no surer than the reply link that chose its context."""
    borrowed: list[Argument | Predicate] = [
        *(one for frame in found["frames"] for one in frame["arguments"] if one["message"] != own["id"]),
        *(one for frame in found["implied_frames"] for one in frame["arguments"]),
        *(frame["predicate"] for frame in found["implied_frames"]),
    ]
    for part in borrowed:
        part["score"] = round(part["score"] * own.get("context_score", 1), 4)
