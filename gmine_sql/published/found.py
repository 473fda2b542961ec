"""The maximal sets and the rules found so far, and what they cover."""

from collections import defaultdict

from gmine_sql.published.forest import Closure, members


class FoundSets:
    """Closures, with an index that compares a new one with all of them at once."""

    def __init__(self) -> None:
        self.closures: list[Closure] = []
        self.holders: defaultdict[int, int] = defaultdict(int)
        """For each g-item, a bit for each closure that has it."""

    def add(self, closure: Closure) -> None:
        for item in members(closure):
            self.holders[item] |= 1 << len(self.closures)
        self.closures.append(closure)

    def supersets(self, closure: Closure) -> int:
        """A bit for each closure that contains this one."""
        found = (1 << len(self.closures)) - 1
        for item in members(closure):
            found &= self.holders.get(item, 0)
            if not found:
                break
        return found


class FoundRules:
    """Rules as two closures: the antecedent, and both sides together."""

    def __init__(self) -> None:
        self._antecedents, self._wholes = FoundSets(), FoundSets()

    def add(self, antecedent: Closure, whole: Closure) -> None:
        self._antecedents.add(antecedent)
        self._wholes.add(whole)

    def implying(self, antecedent: Closure, whole: Closure) -> int:
        """Theorem 1: a bit for each rule that needs no more and predicts no less than this one."""
        found = self._wholes.supersets(whole)
        for item, holders in self._antecedents.holders.items():
            if not found:
                break
            if not antecedent >> item & 1:
                found &= ~holders
        return found

    def essential(self) -> list[tuple[Closure, Closure]]:
        """Those that no other implies. Each rule must have been added only once."""
        rules = zip(self._antecedents.closures, self._wholes.closures)
        return [rule for rule in rules if self.implying(*rule).bit_count() == 1]
