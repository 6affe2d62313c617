"""The `Place` of each block of a page, in the order that the translation should have."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from omgim.formats.unit import GAP, UNALIGNED, UNCONFIRMED, Flag, Resource, Unit
from omgim.text.agreement import agrees
from omgim.text.sequences import equal_places
from omgim.text.wording import wording
from omgim.units.block_pairs import BlockPairs, gap_for, is_prose
from omgim.units.place import Place
from omgim.units.record import Record

_CONTINUING = ((), ("p", "-"), ("p", "1"), ("td",))  # the shapes of code and of the items of a list or a table


def block_places(source: Resource, target: Resource, record: Record) -> Iterator[Place]:
    return _Page(source, target, record).places()


class _Page:
    def __init__(self, source: Resource, target: Resource, record: Record) -> None:
        self._source, self._target, self._record = source.units, target.units, record
        self._found = BlockPairs(source.units, target.units, record)
        self._taken = set(self._found.pairs.values())

    def places(self) -> Iterator[Place]:
        pairs, present = self._found.pairs, list(range(len(self._target)))
        order = self._found.order if self._found.order != present and self._has_source_moved() else present
        unmoved = present if order is present else equal_places(list(map(str, order)), list(map(str, present)))
        staying, waiting = set(unmoved), self._missing_after(-1)
        if order is not present and all(
            j not in self._found.seen for rank, j in enumerate(order) if rank not in staying
        ):
            # No recorded block has moved, so move the blocks that an edited one has passed.
            staying = {rank for rank, j in enumerate(order) if rank == j}
        last_paired = max((rank for rank, j in enumerate(order) if j in pairs), default=-1)
        for rank, j in enumerate(order):
            # New blocks go after a translator's note, unless they continue a list or the note ends the page.
            if waiting and (j in pairs or rank > last_paired or self._source[waiting[0]].syntax.shape in _CONTINUING):
                yield from map(self._missing, waiting)
                waiting = []
            if j in pairs:
                yield self._paired(pairs[j], j, has_moved=rank not in staying)
                waiting = self._missing_after(pairs[j])
            else:
                yield self._stray(j)
        yield from map(self._missing, waiting)

    def _has_source_moved(self) -> bool:
        """The translator's own order of blocks is kept until the source's order changes."""
        keys, before, found = [unit.id[0] for unit in self._source], self._record.order, self._found
        crossed = (j for two in pairwise(sorted(found.pairs)) if found.pairs[two[0]] > found.pairs[two[1]] for j in two)
        has_changed_and_moved = any(all(e.is_due for e in found.latest[found.pairs[j]]) for j in crossed)
        is_restored = not all(map(self._record.is_current, found.seen.values()))
        if has_changed_and_moved or is_restored:
            return bool(self._record.current)
        return len(equal_places(keys, before)) < (Counter(keys) & Counter(before)).total()

    def _missing_after(self, i: int) -> list[int]:
        end = next((n for n in range(i + 1, len(self._source)) if n in self._taken), len(self._source))
        return list(range(i + 1, end))

    def _missing(self, i: int) -> Place:
        wanted = self._source[i]
        if i in self._found.omitted or self._was_omitted(i):
            return Place(wanted, None, None, [wanted._replace(state="ignored")])
        latest = (entry for entry in self._found.latest[i] if entry.id == wanted.id)
        # If the translation was deleted, it is made again with every block, even those that had been left out.
        return Place(wanted, None, None, [entry for entry in latest if self._target or entry.state != "ignored"])

    def _was_omitted(self, i: int) -> bool:
        """Whether an earlier version left the block out, according to a record that was worked out from git."""
        entries = () if self._record.current else self._record.with_source(self._found.keys[i])
        return any(entry.state == "ignored" for entry in entries)

    def _paired(self, i: int, j: int, has_moved: bool) -> Place:
        wanted, own, seen = self._source[i], self._target[j], self._found.seen.get(j)
        if flag := self._found.review_flags.get(j):
            own = own._replace(flags=(flag, gap) if (gap := self._found.gaps.get(j)) else (flag,))
        if seen and self._is_gap_closed(seen) and agrees(seen.sources, seen.targets):
            seen = seen._replace(state="approved", flags=(UNALIGNED,))
        if seen and seen.state == "stale" and seen.previous and seen.previous.targets == seen.targets:
            seen = seen.previous._replace(id=seen.previous.id or ("", ""))
        is_astray = seen and not seen.is_due and (has_moved or _is_reframed(seen, wanted, own))
        # It is written again with the same words.
        if seen and is_astray and wording(seen.sources) == self._found.keys[i]:
            previous = seen._replace(sources=wanted.sources, targets=own.targets)
            seen = wanted._replace(state="stale", previous=previous, origin=seen.origin)
        return Place(wanted, own, seen, () if flag == UNCONFIRMED else self._found.latest[i])

    def _is_gap_closed(self, seen: Unit) -> bool:
        return any(flag.name == GAP and flag not in self._open_gaps for flag in seen.flags)

    @cached_property
    def _open_gaps(self) -> set[Flag]:
        return {gap_for(unit) for i, unit in enumerate(self._source) if i not in self._taken}

    def _stray(self, j: int) -> Place:
        own, seen = self._target[j], self._found.seen.get(j)
        own = own._replace(id=(own.id[0], "note", own.id[2]))
        if seen and UNCONFIRMED in seen.flags:  # nobody has confirmed what it is, so it is not removed
            is_note = seen.sources and wording(seen.sources) in self._found.wanted
            return Place(None, own if is_note else own._replace(flags=(UNCONFIRMED,)))
        if not seen and is_prose(own) and self._has_lost_a_block:
            return Place(None, own._replace(flags=(UNCONFIRMED,)))
        return Place(None, own, seen)

    @cached_property
    def _has_lost_a_block(self) -> bool:
        """Whether a recorded translation is nowhere in the page. What looks like a new note may be an edit of it."""
        texts, paired = set(self._found.texts), {self._found.keys[i] for i in self._taken}
        prose = (entry for entry in self._record.current if entry.sources and entry.targets and is_prose(entry))
        return any(wording(entry.sources) not in paired and wording(entry.targets) not in texts for entry in prose)


def _is_reframed(seen: Unit, wanted: Unit, own: Unit) -> bool:
    """Whether the source's words have new markup around them, such as another level of heading."""
    return seen.id[1] != wanted.id[1] != own.id[1] and is_prose(wanted) and is_prose(own)
