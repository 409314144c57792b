"""The pages that `evaluate` and `reproduce` write."""
