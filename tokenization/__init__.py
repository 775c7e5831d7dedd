"""Speakers and turns on top of any fast tokenizer."""

from .tokenization_dialogue import DialogueTokenizer

__all__ = ["DialogueTokenizer"]
