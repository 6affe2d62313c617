"""The places of a page: which block of the translation answers which block of the source.

The record knows most blocks by their words, wherever they now stand. The others are aligned between those.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise

from omgim.formats.unit import UNALIGNED, UNCONFIRMED, Resource, Unit
from omgim.text.sequences import equal_places, similarity
from omgim.text.wording import wording
from omgim.units.aligner import BlockAligner
from omgim.units.place import Place
from omgim.units.record import Record

_COMMENT = re.compile(r"\s*(?:<!--.*-->|\{/\*.*\*/\})\s*", re.DOTALL)
_ALIKE = 0.5  # the similarity of a text to its earlier version
_FURTHEST_CODE = 2  # a line such as `</div>` that is further from its place than this is another one


def block_places(source: Resource, target: Resource, record: Record) -> Iterator[Place]:
    return _Page(source.units, target.units, record).places()


def _continues(place: Place) -> bool:
    """Whether a block may belong to the one before it, as code and the items of a list or a table do."""
    return place.wanted is not None and place.wanted.syntax.shape in ((), ("p", "-"), ("p", "1"), ("td",))


class _Page:
    """`i` counts the source's blocks, and `j` the translation's."""

    def __init__(self, source: Sequence[Unit], target: Sequence[Unit], record: Record) -> None:
        self._source, self._target, self._record = source, list(target), record
        self._keys = [wording(unit.sources) for unit in source]
        self._texts = [wording(unit.targets) for unit in target]
        self._wanted = set(self._keys)
        self._latest = [[e for e in record.with_source(key) if record.is_current(e)] for key in self._keys]
        self._pairs: dict[int, int] = {}  # i for j
        self._seen: dict[int, Unit] = {}
        self._omitted: set[int] = set()
        self._recognise()
        self._order = self._in_source_order()
        if len(self._pairs) < len(target):
            self._identify_the_rest()
            self._align()

    def _entries(self, j: int) -> Sequence[Unit]:
        own = self._record.with_text(self._texts[j])
        return own or [
            e for e in self._record.elsewhere(self._texts[j]) if e.origin and wording(e.sources) in self._wanted
        ]

    def _entry(self, i: int, j: int) -> Unit | None:
        """What the record says of this text as the translation of this source."""
        found = [entry for entry in self._entries(j) if entry.sources and wording(entry.sources) == self._keys[i]]
        return next((entry for entry in found if entry.id == self._source[i].id), found[0] if found else None)

    def _recognise(self) -> None:
        """Pairs the blocks that the record knows under a source that the page still has."""
        expected = [self._expected(i) for i in range(len(self._source))]
        in_order = (
            dict(enumerate(range(len(expected)))) if expected == self._texts else equal_places(self._texts, expected)
        )
        free: dict[str, list[int]] = {}
        for at in sorted(set(range(len(self._source))) - set(in_order.values())):
            free.setdefault(self._keys[at], []).append(at)
        shift = 0
        for j, own in enumerate(self._target):
            i = in_order.get(j)
            if i is None:
                keys = {wording(entry.sources) for entry in self._entries(j) if entry.sources}
                i = min(
                    (i for key in keys for i in free.get(key, ())), key=lambda i: (abs(i - j - shift), i), default=None
                )
                if i is None or (not own.syntax.passages and abs(i - j - shift) > _FURTHEST_CODE):
                    continue
                free[self._keys[i]].remove(i)
            if (entry := self._entry(i, j)) and not (UNCONFIRMED in entry.flags and self._has_new_neighbour(j)):
                self._pairs[j], self._seen[j], shift = i, entry, i - j

    def _expected(self, i: int) -> str:
        entries = [entry for entry in self._record.with_source(self._keys[i]) if entry.targets]
        entry = next((entry for entry in entries if entry.id == self._source[i].id), entries[0] if entries else None)
        return wording(entry.targets) if entry else f"\0{i}"

    def _has_new_neighbour(self, j: int) -> bool:
        """Then that may be the translation, and this only a note."""
        beside = (n for n in (j - 1, j + 1) if 0 <= n < len(self._target) and self._target[n].syntax.passages)
        return any(not self._entries(n) for n in beside)

    def _in_source_order(self) -> list[int]:
        """The translation's blocks, where each that is not yet paired stays beside its neighbour."""
        taken, before = set(self._pairs.values()), -1
        ranks: dict[int, tuple[int, int]] = {}
        runs = [
            (is_paired, list(run)) for is_paired, run in groupby(range(len(self._target)), self._pairs.__contains__)
        ]
        for is_paired, run in runs:
            if is_paired:
                ranks |= {j: (self._pairs[j], 0) for j in run}
                before = self._pairs[run[-1]]
                continue
            after = self._pairs.get(run[-1] + 1, len(self._source))
            has_room = before + 1 not in taken and before + 1 < len(self._source)
            leads = not has_room and after > 0 and after - 1 not in taken
            ranks |= dict.fromkeys(run, (after, -1) if leads else (before, 1))
        return sorted(ranks, key=lambda j: (ranks[j], j))

    def _identify_the_rest(self) -> None:
        """Finds the entries of the blocks whose source has changed or gone, and of the translator's notes."""
        used = Counter(self._texts[j] for j in self._pairs)
        rest = [j for j in range(len(self._target)) if j not in self._pairs]
        # Of two lines that are the same, the one beside a paragraph that has gone is the one that goes.
        for j in sorted(rest, key=lambda j: (not self._target[j].syntax.passages, not self._is_beside_gone(j))):
            entries = self._record.with_text(self._texts[j])
            current = sorted(filter(self._record.is_current, entries), key=lambda entry: not entry.sources)
            is_telling = bool(self._target[j].syntax.passages) or "\n" in self._target[j].targets[0]
            past = [e for e in entries if is_telling and (e.origin or wording(e.sources) not in self._wanted)]
            spare = current[used[self._texts[j]] :] or [entry for entry in past if not self._record.is_current(entry)]
            if spare := spare or [
                entry for entry in past if entry.origin
            ]:  # the last is a draft that a merge has doubled
                self._seen[j] = (
                    next((e for e in spare if wording(e.sources) not in self._wanted), spare[0])
                    if spare[0].sources
                    else spare[0]
                )
                used[self._texts[j]] += 1

    def _is_beside_gone(self, j: int) -> bool:
        beside = (n for n in (j - 1, j + 1) if 0 <= n < len(self._target) and n not in self._pairs)
        return any(entry.sources and entry.syntax.kind != "code" for n in beside for entry in self._entries(n))

    def _align(self) -> None:
        order, ranks = self._order, {j: rank for rank, j in enumerate(self._order)}
        known = {i: ranks[j] for j, i in sorted(self._pairs.items(), key=lambda pair: pair[1])}
        aligner = BlockAligner(
            self._source,
            [self._target[j] for j in order],
            known,
            lambda i, rank, score: self._weigh(i, order[rank], score),
        )
        places = dict(aligner.places)
        for (i1, r1), (i2, r2) in pairwise([(-1, -1), *aligner.places.items(), (len(self._source), len(order))]):
            new = [rank for rank in range(r1 + 1, r2) if order[rank] not in self._seen]
            if (
                not self._record.current
            ):  # at first sight, prose beside prose is more likely its translation than a note
                own = (rank for rank in new if self._target[order[rank]].syntax.passages)
                places |= zip((i for i in range(i1 + 1, i2) if self._source[i].syntax.passages), own, strict=False)
            neighbours = [
                (i, rank) for i, rank in ((i1, r1), (i2, r2)) if i in places and order[rank] not in self._seen
            ]
            self._omit([i for i in range(i1 + 1, i2) if i not in places], bool(new), neighbours, aligner)
        for i, rank in places.items():
            if i not in known:
                self._pair(i, order[rank], i in aligner.places, i in aligner.places and aligner.is_sure(i, rank))

    def _weigh(self, i: int, j: int, score: float) -> float:
        wanted, own, seen = self._source[i], self._target[j], self._seen.get(j)
        if bool(wanted.syntax.passages) != bool(own.syntax.passages):
            # A comment in the place of a paragraph says that the translator has left it out.
            return 1.1 * bool(wanted.syntax.passages and not seen and _COMMENT.fullmatch(own.targets[0]))
        if seen and UNCONFIRMED in seen.flags and wording(seen.sources) == self._keys[i]:
            return max(score, 1.1)
        if seen:
            likeness = similarity(wording(seen.sources).split(), self._keys[i].split()) if seen.sources else 0
            return 1.1 + 4 * likeness if seen.sources and (score or likeness >= _ALIKE) else 0
        earlier = [wording(entry.targets) for entry in self._latest[i] if entry.targets]
        likeness = max((similarity(text.split(), self._texts[j].split()) for text in earlier), default=0)
        return score + 1.1 + 4 * likeness if earlier and (score or likeness >= _ALIKE) else score

    def _omit(
        self, missing: list[int], has_strangers: bool, neighbours: list[tuple[int, int]], aligner: BlockAligner
    ) -> None:
        """Notes the blocks that have no counterpart and need none."""
        prose = [i for i in missing if self._source[i].syntax.passages]
        merged = {o for i, rank in neighbours for o in prose if abs(o - i) == 1 and aligner.is_merged(i, rank, o)}
        self._omitted |= merged
        if not self._record.current and (has_strangers or merged.issuperset(prose)):
            # The translator may have laid the code out otherwise, unless the history shows that it is new.
            self._omitted |= {i for i in missing if i not in prose and (has_strangers or not self._record.past)}

    def _pair(self, i: int, j: int, is_likely: bool, is_sure: bool) -> None:
        self._pairs[j], own, seen = i, self._target[j], self._seen.get(j)
        if seen and (is_likely or not self._record.is_current(seen)) and not self._is_chance(seen, i):
            return
        is_new_on_both_sides = self._record.current and not any(UNCONFIRMED not in e.flags for e in self._latest[i])
        is_edited = any(UNCONFIRMED in e.flags and wording(e.targets) not in self._texts for e in self._latest[i])
        if (
            seen
            or not is_likely
            or (is_new_on_both_sides and not is_edited and own.syntax.kind == self._source[i].syntax.kind)
        ):
            self._seen.pop(j, None)
            self._latest[i], self._target[j] = [], own._replace(flags=(UNCONFIRMED,))
        elif len(own.targets) != len(self._source[i].sources) or not own.syntax.passages:
            self._target[j] = own._replace(flags=(UNALIGNED,) if self._source[i].syntax.passages else ())
        elif not is_sure and not self._is_plain_edit(i, j):
            self._target[j] = own._replace(flags=(UNALIGNED,))

    def _is_chance(self, seen: Unit, i: int) -> bool:
        """Whether a person may have typed these few words afresh, which long ago stood for another source."""
        is_short = (
            len(" ".join(seen.targets).split()) < 3 and not self._record.is_current(seen) and bool(self._latest[i])
        )
        return is_short and similarity(wording(seen.sources).split(), self._keys[i].split()) < _ALIKE

    def _is_plain_edit(self, i: int, j: int) -> bool:
        """A block that was well paired has been changed, and nothing new stands beside it."""
        was_paired = any(entry.targets and UNALIGNED not in entry.flags for entry in self._latest[i])
        beside = (n for n in (j - 1, j + 1) if 0 <= n < len(self._target))
        return was_paired and all(n in self._seen or not self._target[n].syntax.passages for n in beside)

    def places(self) -> Iterator[Place]:
        keys = [unit.id[0] for unit in self._source]
        in_order = equal_places(keys, self._record.order) if keys != self._record.order else keys
        # The translator's own order stays until the source's changes.
        follows = len(in_order) < (Counter(keys) & Counter(self._record.order)).total()
        order = self._order if follows else list(range(len(self._target)))
        stay = equal_places(list(map(str, order)), list(map(str, range(len(order))))) if follows else range(len(order))
        taken, waiting = set(self._pairs.values()), self._missing_after(-1, set(self._pairs.values()))
        ends_with_notes = max((rank for rank, j in enumerate(order) if j in self._pairs), default=-1)
        for rank, j in enumerate(order):
            i = self._pairs.get(j)
            # A note stays right after its block, but not within a list or before the end of the page.
            if waiting and (i is not None or rank > ends_with_notes or _continues(waiting[0])):
                yield from waiting
                waiting = []
            if i is None:
                yield self._stray(j)
            else:
                yield self._paired(i, j, has_moved=rank not in stay)
                waiting = self._missing_after(i, taken)
        yield from waiting

    def _missing_after(self, i: int, taken: set[int]) -> list[Place]:
        found = []
        while (i := i + 1) < len(self._source) and i not in taken:
            wanted = self._source[i]
            omitted = [wanted._replace(state="ignored")] if i in self._omitted else []
            found.append(Place(wanted, None, None, [*omitted, *(e for e in self._latest[i] if e.id == wanted.id)]))
        return found

    def _paired(self, i: int, j: int, has_moved: bool) -> Place:
        wanted, own, seen = self._source[i], self._target[j], self._seen.get(j)
        if seen and seen.state == "stale" and seen.previous and seen.previous.targets == seen.targets:
            seen = seen.previous._replace(id=seen.previous.id or ("", ""))
        if seen and seen.state in ("approved", "draft") and wording(seen.sources) == self._keys[i]:
            is_reframed = seen.id[1] != wanted.id[1] != own.id[1] and wanted.syntax.kind == own.syntax.kind
            if has_moved or is_reframed:
                was = seen._replace(targets=own.targets, sources=wanted.sources)
                seen = wanted._replace(state="stale", previous=was, origin=seen.origin)
        return Place(wanted, own, seen, self._latest[i])

    def _stray(self, j: int) -> Place:
        own, seen = self._target[j], self._seen.get(j)
        own = own._replace(id=(own.id[0], "note", own.id[2]))
        if seen and UNCONFIRMED in seen.flags:  # nobody has said what it is, so it stays
            is_note = seen.sources and wording(seen.sources) in self._wanted
            return Place(None, own if is_note else own._replace(flags=(UNCONFIRMED,)))
        if not seen and own.syntax.passages and self._has_lost_a_block:
            return Place(None, own._replace(flags=(UNCONFIRMED,)))
        return Place(None, own, seen)

    @cached_property
    def _has_lost_a_block(self) -> bool:
        """Whether one has gone from both sides. A block that seems a new note may then be its edited translation."""
        texts, entries = set(self._texts), self._record.current
        prose = (entry for entry in entries if entry.sources and entry.targets and entry.syntax.kind != "code")
        return any(
            wording(entry.sources) not in self._wanted and wording(entry.targets) not in texts for entry in prose
        )
