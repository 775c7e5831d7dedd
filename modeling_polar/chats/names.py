"""Readable names that stay unique per account."""

from collections import Counter


class Names:
    """Gives each account the first name it is seen with; a second "Ana" becomes "Ana (2)"."""

    def __init__(self) -> None:
        self._by_account: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()
        self._uses: Counter[str] = Counter()

    def of(self, account: str, name: str) -> str:
        """The unique name of an account. Without an account id, the name itself tells people apart."""
        name = name.strip() or account.strip() or "Unknown"
        key = (account, "" if account else name)
        if key not in self._by_account:
            unique = name
            while unique in self._taken:
                self._uses[name] += 1
                unique = f"{name} ({self._uses[name] + 1})"
            self._taken.add(unique)
            self._by_account[key] = unique
        return self._by_account[key]
