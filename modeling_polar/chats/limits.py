"""Sizes past which input is refused. All lie well above real use."""

MIB = 1024 * 1024

FILE_BYTES = 256 * MIB
UNPACKED_BYTES = 512 * MIB
JSON_DEPTH = 100
MESSAGE_CHARACTERS = 1_000_000
