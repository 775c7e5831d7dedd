"""A Discord bot that answers when it is spoken to, and remembers its channels across restarts.

    pip install discord.py
    DISCORD_TOKEN=... python examples/discord_bot.py bot.state

In Discord's developer portal, switch on the bot's "Message Content" intent.
"""

import asyncio
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import discord

from modeling_polar import Analysis, ChatError, Stream

NAME = "max"
THRESHOLD = 0.5


def answer(analysis: Analysis) -> str:
    """What the bot says. Put your own logic, or a call to a language model, here."""
    return f"{analysis['speaker']}, shall I look that up for you?"


class Bot(discord.Client):
    def __init__(self, state: Path, **options: Any) -> None:
        intents = discord.Intents(guilds=True, messages=True, message_content=True)
        super().__init__(intents=intents, allowed_mentions=discord.AllowedMentions.none())
        self.state, self.turn = state, asyncio.Lock()
        self.stream = Stream.load(state) if state.exists() else Stream(only="replies", bot=NAME, **options)

    def name_of(self, user: discord.abc.User) -> str:
        return NAME if user == self.user else user.name

    async def change(self, action: Callable[..., Any], *arguments: Any) -> Any:
        """Change the stream and save it, in the order of the events and off the event loop."""
        async with self.turn:
            # Discord may send a message twice, or change one from before the bot's time.
            with suppress(ChatError):
                result = await asyncio.to_thread(action, *arguments)
                await asyncio.to_thread(self.stream.save, self.state)
                return result
        return None

    async def on_message(self, message: discord.Message) -> None:
        """The bot's own messages come here too, which lets the stream see who answers them."""
        if message.is_system():
            return
        record = {
            "id": message.id,
            "channel": message.channel.id,
            "speaker": self.name_of(message.author),
            "text": message.clean_content,
            "timestamp": message.created_at.isoformat(),
            "reply_to": message.reference and message.reference.message_id,
            "mentions": [self.name_of(user) for user in message.mentions],
        }
        analysis = await self.change(self.stream.push, record)
        if analysis and not message.author.bot and (message.guild is None or analysis["for_bot"] > THRESHOLD):
            await message.reply(answer(analysis))

    # The raw events also come for messages from before a restart, which discord.py has not cached.
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        text = event.message.clean_content
        await self.change(self.stream.edit, str(event.message_id), text, str(event.channel_id))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self.change(self.stream.delete, str(event.message_id), str(event.channel_id))

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message_id in event.message_ids:
            await self.change(self.stream.delete, str(message_id), str(event.channel_id))


if __name__ == "__main__":
    if len(sys.argv) != 2 or "DISCORD_TOKEN" not in os.environ:
        sys.exit(__doc__)
    Bot(Path(sys.argv[1])).run(os.environ["DISCORD_TOKEN"])
