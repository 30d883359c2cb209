"""The options that the engine declares."""

from typing import Any, NamedTuple


class Option(NamedTuple):
    name: str
    default: bool | int | str
    least: int = 0
    most: int = 0

    def declaration(self) -> str:
        if isinstance(self.default, bool):
            kind = f"check default {str(self.default).lower()}"
        elif isinstance(self.default, int):
            kind = f"spin default {self.default} min {self.least} max {self.most}"
        else:
            kind = f"string default {self.default}"
        return f"option name {self.name} type {kind}"

    def read(self, text: str) -> Any:
        if isinstance(self.default, bool):
            if text.lower() not in ("true", "false"):
                raise ValueError(f"{self.name} is true or false, not {text!r}")
            return text.lower() == "true"
        if isinstance(self.default, int):
            if not text.isdecimal() or not self.least <= int(text) <= self.most:
                raise ValueError(f"{self.name} is a number from {self.least} to {self.most}, not {text!r}")
            return int(text)
        return text


OPTIONS = {
    option.name.lower(): option
    for option in (
        Option("Hash", 256, 1, 32_768),
        Option("Threads", 1, 1, 256),
        Option("MultiPV", 1, 1, 256),
        Option("Move Overhead", 25, 0, 10_000),
        Option("Ponder", False),
        Option("UCI_ShowWDL", False),
        # No tablebases are read, but lichess-bot's stock configuration sets this and stops if it cannot.
        Option("SyzygyPath", "<empty>"),
    )
}


def read_setting(words: list[str]) -> tuple[str, Any]:
    """The option's name and value in what follows `setoption`."""
    split = words.index("value") if "value" in words else len(words)
    name = " ".join(words[1:split])
    if words[:1] != ["name"] or name.lower() not in OPTIONS:
        raise ValueError(f"there is no option {name!r}")
    option = OPTIONS[name.lower()]
    return option.name, option.read(" ".join(words[split + 1 :]))
