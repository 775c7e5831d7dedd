"""`python -m modeling_polar.cli`, for launchers that want a module."""

from . import main

main()
