"""Rewrites frames by the pointer's references: a pronoun's role goes to its phrase, and gaps are filled."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from .configuration_polar import PolarConfig
from .modeling_dialogue import IGNORE
from .polar_nodes import KINDS, PRONOUN, REPLY, NodeArgument, NodeFrame, NodeReference


def frames_of(
    predicates: Sequence[Sequence[int]], rows: list[list[int]], scores: list[float], config: PolarConfig
) -> list[NodeFrame]:
    """One dialogue's rows of `PolarOutput.arguments`, as a frame for each predicate."""
    frames = [NodeFrame(start=start, end=end, score=1.0, arguments=[]) for start, end in predicates]
    for (slot, role, start, end), score in zip(rows, scores, strict=True):
        if slot >= 0:
            frames[slot]["arguments"].append(
                {"role": config.roles[role], "start": start, "end": end, "score": score}
            )
    return frames


def references_of(rows: list[list[int]], scores: list[float], config: PolarConfig) -> list[NodeReference]:
    """Those of one dialogue's rows of `PolarOutput.references` that are likely enough."""
    return [
        {"node": node, "kind": KINDS[kind], "start": start, "end": end, "score": score}
        for (node, kind, start, end), score in zip(rows, scores, strict=True)
        if node >= 0 and score >= config.pointer_threshold
    ]


class Links:
    """A window's references, given which of its nodes are verbs and which are speaker tokens.

    `parts` numbers each node's sentence or, where the words are unknown, its turn. A pronoun keeps its
    role if its phrase is in the same part, as in the corpora.
    """

    def __init__(
        self,
        references: Sequence[NodeReference],
        is_verb: Sequence[bool],
        is_speaker: Sequence[bool],
        parts: Sequence[int],
        roles: Sequence[str],
    ) -> None:
        self.is_verb, self.is_speaker = is_verb, is_speaker
        self.pronouns = {
            found["node"]: found
            for found in references
            if found["kind"] == PRONOUN and parts[found["start"]] != parts[found["node"]]
        }
        gaps = (found for found in references if found["kind"] not in (PRONOUN, REPLY))
        self.gaps = sorted((gap for gap in gaps if gap["kind"] in roles), key=lambda gap: -gap["score"])

    def apply(self, frame: NodeFrame) -> None:
        arguments = frame["arguments"]
        for argument in arguments:
            start, last = argument["start"], argument["end"] - 1
            is_pronoun = start == last or (start == last - 1 and not self.is_verb[start])  # as in "to them"
            found = self.pronouns.get(last)
            if is_pronoun and found and _is_free(found, arguments):
                argument["start"], argument["end"] = found["start"], found["end"]
                argument["score"] *= found["score"]
        for gap in self.gaps:
            role = gap["kind"]
            said = [span for span in arguments if not self.is_speaker[span["start"]]]
            if (
                frame["start"] <= gap["node"] < frame["end"]
                and all(span["role"] != role for span in said)
                and _is_free(gap, said)
            ):
                # The tagger takes a missing subject for a speaker, under whichever number the verb gives it.
                arguments[:] = (
                    said if role == "ARG0" else [span for span in arguments if span["role"] != role]
                )
                arguments.append(
                    {"role": role, "start": gap["start"], "end": gap["end"], "score": gap["score"]}
                )
        # A speaker has a token in each of their turns, and the tagger may give one role to several.
        best = {span["role"]: span for span in sorted(arguments, key=lambda span: span["score"])}
        kept = (
            span for span in arguments if not self.is_speaker[span["start"]] or best[span["role"]] is span
        )
        arguments[:] = sorted(kept, key=lambda span: span["start"])


def _is_free(phrase: NodeReference, arguments: Sequence[NodeArgument]) -> bool:
    return all(span["end"] <= phrase["start"] or phrase["end"] <= span["start"] for span in arguments)


def linked_rows(
    output: Mapping[str, Tensor], predicates: Tensor, is_verb: Tensor, is_speaker: Tensor, config: PolarConfig
) -> dict[str, Tensor]:
    """A batch's `arguments` and `scores` once they follow its `references`."""
    lists = {
        name: output[name].tolist() for name in ("arguments", "scores", "references", "reference_scores")
    }
    tables = []
    for row, spans in enumerate(predicates.tolist()):
        references = references_of(lists["references"][row], lists["reference_scores"][row], config)
        turns = is_speaker[row].cumsum(0).tolist()
        links = Links(references, is_verb[row].tolist(), is_speaker[row].tolist(), turns, config.roles)
        frames = frames_of(spans, lists["arguments"][row], lists["scores"][row], config)
        for frame in frames:
            links.apply(frame)
        tables.append(
            [
                (slot, config.roles.index(span["role"]), span["start"], span["end"], span["score"])
                for slot, frame in enumerate(frames)
                for span in frame["arguments"]
            ]
        )
    return argument_table(tables, predicates.device)


def argument_table(found: Sequence[Sequence[tuple[float, ...]]], device: torch.device) -> dict[str, Tensor]:
    """`arguments` and `scores` from each dialogue's (predicate, role, first node, end node, score) rows."""
    rows = [torch.tensor(sorted(rows) or [[IGNORE] * 5], device=device).float() for rows in found]
    table = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=IGNORE)
    return {"arguments": table[:, :, :4].long(), "scores": table[:, :, 4].clamp(min=0)}
