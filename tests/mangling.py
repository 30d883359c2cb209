"""Seeded damage to text and to JSON. FUZZ_SECONDS makes each fuzz test run that long."""

import itertools
import json
import os
import random
import time

PIECES = [
    *":,=/\"'()[] \t\n\r\0.-+#{};*$%\\é٣²\ufeff\udc80",
    *"nan inf 1e999 -1 0 1 64 1e18 0x1 1_0 none true 0.5 1/2 (1,2) .py :: a.py:B ... **".split(),  # noqa: SIM905
    *("9" * digits for digits in (4, 10, 19, 20, 400)),
    "(" * 300,
]
VALUES = [
    *(None, True, -1, 0, 2, 3, 2**62, 10**30, 10**400, 0.5, 1e-320, 1e308, -1e308, float("nan")),
    *("", "random", "human", "\x1b[2J", "\ud800", "a\0b"),
    *([], {}, [[]], [1], [1, 2], [-1, 0], ["random", "random"], {"a": 1}),
]


def generators(count):
    """A generator for each round."""
    seeds = range(count)
    if seconds := os.environ.get("FUZZ_SECONDS"):
        stop = time.monotonic() + float(seconds)
        seeds = itertools.takewhile(lambda _: time.monotonic() < stop, itertools.count())
    return map(random.Random, seeds)


def mangled(text, rng, words=()):
    """`text` with a few cuts, and with odd pieces, parts of itself or some of `words` put in."""
    for _ in range(rng.randint(1, 3)):
        at, start = rng.randint(0, len(text)), rng.randint(0, len(text))
        piece = rng.choice(["", rng.choice(PIECES), rng.choice(words or PIECES), text[start : start + 9]])
        text = text[:at] + piece + text[at + rng.choice((0, 0, 1, 4)) :]
    return text


def mangled_json(text, rng):
    """Mostly sound JSON, in which one value is changed or missing."""
    if rng.random() < 0.2:
        return mangled(text, rng)
    holder = document = json.loads(text)
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.6):
            break
        holder = holder[key]
    is_text = isinstance(holder[key], str) and rng.random() < 0.5
    holder[key] = mangled(holder[key], rng) if is_text else rng.choice(VALUES)
    if rng.random() < 0.1:
        del holder[key]
    return json.dumps(document)
