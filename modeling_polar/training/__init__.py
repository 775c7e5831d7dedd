"""Recipes, collators and Trainer set-up."""
