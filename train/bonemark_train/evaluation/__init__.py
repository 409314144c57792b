"""Scores from out-of-sample predictions, and the report on them."""
