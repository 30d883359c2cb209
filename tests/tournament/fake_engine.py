"""A UCI engine that misbehaves on request: fake_engine.py MODE LOG. It logs its process id and its input."""

import os
import subprocess
import sys
import time

mode, log = sys.argv[1], open(sys.argv[2], "a", buffering=1)  # noqa: SIM115
print("pid", os.getpid(), file=log)
if mode in ("hang", "exit"):
    print("pid", subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid, file=log)
SHUFFLE = ["g1f3", "g8f6", "f3g1", "f6g8"]
plies = 0
for line in sys.stdin:
    log.write(line)
    words = line.split()
    if words == ["uci"] and mode != "mute":
        print("option name Own Book type check default true\noption name Path type string default x\nuciok")
    elif words == ["isready"]:
        print("readyok")
    elif words[0] == "position":
        plies = max(0, len(words) - 3)
    elif words[0] == "go":
        if mode == "exit":
            sys.exit(3)
        if mode == "hang":
            time.sleep(600)
        move = {"illegal": "e2e5", "none": "(none)", "null": "0000", "blank": ""}.get(
            mode, SHUFFLE[plies % 4]
        )
        print(f"info nodes 42\nbestmove {move}")
    elif words == ["quit"] and mode != "stubborn":
        break
    sys.stdout.flush()
if mode == "stubborn":
    time.sleep(600)
