"""The `references` task: teaching a trained role model's pointer, with the rest of the model frozen."""
