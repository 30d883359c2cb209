"""Fits the engine's weights on its own games. `scripts/train_chess.py` runs it."""
