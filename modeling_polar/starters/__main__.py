"""Packs a finished run as a starter: `python -m modeling_polar.starters runs/roles-zh`."""

import sys
from pathlib import Path

from ..hub.packing import pack
from ..runtime.loading import FOLDER

if __name__ == "__main__":
    try:
        pack(Path(sys.argv[1]), FOLDER / Path(sys.argv[1]).name)
    except ValueError as error:
        sys.exit(str(error))
