"""The example bot, on made-up events that discord.py's own parsers read. Nothing is sent anywhere."""

import asyncio
import runpy

import discord
from samples import ROOT, TINY

Bot = runpy.run_path(str(ROOT / "examples" / "discord_bot.py"))["Bot"]
PLACE = {"channel_id": "20", "guild_id": "10"}


def user(name):
    number = ["maxbot", "ana", "bo"].index(name) + 1
    return {"id": str(number), "username": name, "discriminator": "0", "avatar": None, "bot": number == 1}


def message(number, author, text, **more):
    empty = {"attachments": [], "embeds": [], "mentions": [], "mention_roles": [], "edited_timestamp": None}
    return {"id": str(number), "author": user(author), "content": text, "type": 0, **PLACE, **empty, **more}


async def session(state, *events):
    """Start the bot, and give it each event as Discord's gateway would."""
    async with Bot(state, replies_model=TINY["replies_model"]) as bot:
        gateway = bot._connection
        gateway.user = discord.ClientUser(state=gateway, data=user("maxbot"))
        channel = {"id": "20", "type": 0, "name": "help", "position": 0}
        gateway._add_guild_from_data({"id": "10", "name": "club", "channels": [channel]})
        for name, payload in events:
            gateway.parsers[name](payload)
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})


def test_the_bot_answers_a_reply_from_before_its_restart_and_forgets_what_is_deleted(
    tmp_path, monkeypatch, caplog
):
    async def reply(self, text):
        answered.append(self.id)

    answered, state = [], tmp_path / "state"
    monkeypatch.setattr(discord.Message, "reply", reply)
    first = [
        message(100, "bo", "my code is 4711"),
        message(101, "ana", "<@1> where is the giude?", mentions=[user("maxbot")]),
        message(102, "maxbot", "shall I look that up?"),
    ]
    asyncio.run(session(state, *(("MESSAGE_CREATE", payload) for payload in first)))
    assert answered == [101] and "code is 4711" in state.read_text()

    events = [
        ("MESSAGE_CREATE", first[1]),
        ("MESSAGE_UPDATE", message(101, "ana", "where is the manual?")),
        ("MESSAGE_DELETE", {"id": "100", **PLACE}),
        ("MESSAGE_DELETE_BULK", {"ids": ["7"], **PLACE}),
        (
            "MESSAGE_CREATE",
            message(103, "bo", "yes", type=19, message_reference={"message_id": "102", **PLACE}),
        ),
    ]
    asyncio.run(session(state, *events))
    kept = state.read_text()
    assert answered == [101, 103] and "manual" in kept and "giude" not in kept and "code is 4711" not in kept
    assert not [record for record in caplog.records if record.exc_info]
