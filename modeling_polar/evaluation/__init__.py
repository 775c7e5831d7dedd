"""`polar evaluate`: a module per task, each with the simple rule that its model is measured against."""
