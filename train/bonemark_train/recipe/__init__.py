"""The recommended recipe: frozen middle-stage features under a linear head."""
