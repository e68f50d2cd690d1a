"""What each symbol of the merged project means, kept from part to part so that none is read twice."""

from engine.merging.symbols import Meaning, Symbol, Symbols


class Meanings:
    def __init__(self, newest: Symbols) -> None:
        self._newest = newest
        self._by_owner: dict[str, dict[Symbol, Meaning]] = {}

    def of(self, owner: str) -> dict[Symbol, Meaning]:
        if owner not in self._by_owner:
            symbols = self._newest.of(owner) if owner in self._newest.project.types else ()
            self._by_owner[owner] = {symbol: self._newest.meaning(symbol, {}) for symbol in symbols}
        return self._by_owner[owner]

    def __contains__(self, symbol: Symbol) -> bool:
        return symbol in self.of(symbol.owner)

    def __getitem__(self, symbol: Symbol) -> Meaning:
        return self.of(symbol.owner)[symbol]

    def __setitem__(self, symbol: Symbol, meaning: Meaning) -> None:
        self.of(symbol.owner)[symbol] = meaning
