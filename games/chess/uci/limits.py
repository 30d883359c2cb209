"""What a `go` command asks for, and how much of the clock a move may take."""

from dataclasses import dataclass, field

_NUMBERS = ("wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime")
_KEYWORDS = (*_NUMBERS, "searchmoves", "ponder", "infinite")
_HORIZON = 24  # the moves over which the clock is spread
_MOST_DEPTH = 50
_LARGEST_NUMBER = 10**12
_WIDTH_A_MOVE = 30


@dataclass
class Limits:
    numbers: dict[str, int] = field(default_factory=dict)
    searchmoves: list[str] = field(default_factory=list)
    ponder: bool = False
    infinite: bool = False

    @classmethod
    def read(cls, words: list[str]) -> "Limits":
        """Unknown words are passed over, as UCI asks. A limit without its number counts as the tightest."""
        limits, keyword = cls(ponder="ponder" in words, infinite="infinite" in words), ""
        for word in words:
            if word in _KEYWORDS:
                keyword = word
                if word in _NUMBERS:
                    limits.numbers[word] = 0
            elif keyword == "searchmoves":
                limits.searchmoves.append(word)
            elif keyword in _NUMBERS and (whole := word.partition(".")[0]).isdecimal():
                limits.numbers[keyword], keyword = min(int(whole[:15]), _LARGEST_NUMBER), ""
        return limits

    def simulations(self) -> int | None:
        """A tree search has no one depth, so depth d stands for 2**d simulations."""
        counts = [self.numbers["nodes"]] if "nodes" in self.numbers else []
        if "depth" in self.numbers:
            counts.append(2 ** min(self.numbers["depth"], _MOST_DEPTH))
        if "mate" in self.numbers:  # the search ends by itself at a proof; this is when it gives up
            counts.append(_WIDTH_A_MOVE ** min(self.numbers["mate"] + 1, 10))
        return max(min(counts), 1) if counts else None

    def seconds(self, player: int, overhead: int) -> float | None:
        """The time for this move. `overhead` is the milliseconds that each move loses on its way."""
        budgets = []
        if "movetime" in self.numbers:
            movetime = self.numbers["movetime"]
            budgets.append(movetime - min(overhead, movetime / 25))
        side = "wb"[player]
        if f"{side}time" in self.numbers:
            clock, increment = self.numbers[f"{side}time"], self.numbers.get(f"{side}inc", 0)
            moves = min(self.numbers.get("movestogo") or _HORIZON, _HORIZON)
            share = (clock + increment * (moves - 1) - overhead * (moves + 2)) / moves
            budgets.append(min(max(share, clock / 100), (clock - overhead) * (0.8 if moves == 1 else 0.4)))
        return max(min(budgets), 0) / 1000 if budgets else None
