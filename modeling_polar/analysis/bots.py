"""Is this message for the bot?"""

from collections.abc import Mapping, Sequence
from typing import Any

from ..models.text_mentions import addressed_names


def for_bot(
    names: Sequence[str],
    message: Mapping[str, Any],
    platform_parent: str | None,
    audience: Mapping[str | None, float],
) -> dict[str, Any]:
    """`for_bot` and `for_bot_reason`, given whom a platform reply answers, and the addressee odds."""
    aliases = {name.casefold() for name in names}

    def is_bot(person: str | None) -> bool:
        return person is not None and person.casefold() in aliases

    if message["speaker"] is None or is_bot(message["speaker"]):
        probability, reason = 0.0, "model"
    elif is_bot(platform_parent):
        probability, reason = 1.0, "reply"
    elif any(map(is_bot, message.get("mentions", ()))) or addressed_names(message["text"], names):
        probability, reason = 1.0, "mention"
    else:
        probability, reason = sum(share for person, share in audience.items() if is_bot(person)), "model"
    return {"for_bot": round(float(probability), 4), "for_bot_reason": reason}
