"""The search itself. All of it is compiled, but for what calls a plain-Python game.

Three kernels work together: the loop (`search.py`), a policy (`choice.py`) and a game (`walker.py`).
They meet in the records of `records.py`, so each is compiled once, whatever it is combined with.
"""
