"""Export, push, model cards and the conversion of other people's checkpoints."""
