"""Pairing each block of a translated page with the block of the source that it translates.

The record identifies most blocks by their words, even if they have moved. The others are aligned between those.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from omgim.formats.unit import GAP, UNALIGNED, UNCONFIRMED, Flag, Unit
from omgim.text.sequences import equal_places, similarity
from omgim.text.wording import wording
from omgim.units.aligner import BlockAligner, Features
from omgim.units.record import Record

_COMMENT = re.compile(r"\s*(?:<!--.*-->|\{/\*.*\*/\})\s*", re.DOTALL)
_ALIKE = 0.5  # from this similarity on, a text counts as an edit of an earlier one
_KNOWN = 1.1  # the score of a pair that the record supports; the aligner keeps any pair above 1
_WORDS_OF_A_GAP = 8  # a flag quotes this many words of a missing block, so that a reviewer can find it
_MOST_COMPARISONS = 10_000  # the limit on the search for blocks that have both changed and moved


def is_prose(unit: Unit) -> bool:
    return unit.syntax.kind != "code"


def gap_for(missing: Unit) -> Flag:
    return Flag(GAP, tuple(missing.sources[0].split()[:_WORDS_OF_A_GAP]))


def _is_heading(unit: Unit) -> bool:
    return unit.syntax.shape[:1] in [(f"h{level}",) for level in range(1, 7)]


class BlockPairs:
    """Throughout, `i` is the index of a block in the source, and `j` of a block in the translation."""

    def __init__(self, source: Sequence[Unit], target: Sequence[Unit], record: Record) -> None:
        self._source, self._target, self._record = source, target, record
        self.keys = [wording(unit.sources) for unit in source]
        self.texts = [wording(unit.targets) for unit in target]
        self.wanted = set(self.keys)
        self.latest = [list(filter(record.is_current, record.with_source(key))) for key in self.keys]
        self.pairs: dict[int, int] = {}  # maps j to i
        self.seen: dict[int, Unit] = {}  # the record's entry for j
        self.review_flags: dict[int, Flag] = {}  # for each j whose pairing is uncertain
        self.gaps: dict[int, Flag] = {}  # for each j after which the translation lacks a block
        self.omitted: set[int] = set()  # the i that have no translation and need none
        expected = list(map(self._expected, range(len(source))))
        if expected == self.texts:
            self._take(dict(enumerate(range(len(source)))))
        else:
            self._recognise_prose(expected)
        self.order = self._in_source_order()  # every j, sorted into the source's order
        if len(self.pairs) < len(target):
            self._recognise_code(expected)
            self._identify_the_rest()
            self._align(self._pair_moved_edits())

    def _entries(self, j: int) -> Sequence[Unit]:
        if (own := self._record.with_text(self.texts[j])) or not self._record.elsewhere:
            return own
        return [e for e in self._record.elsewhere(self.texts[j]) if e.origin and wording(e.sources) in self.wanted]

    def _best(self, entries: Sequence[Unit], i: int) -> Unit | None:
        return next((entry for entry in entries if entry.id == self._source[i].id), entries[0] if entries else None)

    def _expected(self, i: int) -> str:
        entry = self._best([entry for entry in self._record.with_source(self.keys[i]) if entry.targets], i)
        return wording(entry.targets) if entry else f"\0{i}"

    def _entry(self, i: int, j: int) -> Unit | None:
        """The record's entry for block `j` as the translation of block `i`, if it has one."""
        entries = self._record.with_source(self.keys[i])
        if len(entries) == 1 and entries[0].targets == self._target[j].targets:  # as most are
            return entries[0]
        return self._best([e for e in self._entries(j) if e.sources and wording(e.sources) == self.keys[i]], i)

    def _take(self, pairs: dict[int, int]) -> None:
        for j, i in pairs.items():
            # An unconfirmed block may be a translator's note, and a new block beside it the real translation.
            if (entry := self._entry(i, j)) and not (UNCONFIRMED in entry.flags and self._has_new_neighbour(j)):
                self.pairs[j], self.seen[j] = i, entry

    def _neighbours(self, j: int) -> Iterator[int]:
        return (n for n in (j - 1, j + 1) if 0 <= n < len(self._target) and is_prose(self._target[n]))

    def _has_new_neighbour(self, j: int) -> bool:
        return any(not self._entries(n) for n in self._neighbours(j))

    def _recognise_prose(self, expected: list[str]) -> None:
        """Code is left for later, because a line such as `</div>` or a cue's number could stand anywhere."""
        own, theirs = ([n for n, unit in enumerate(side) if is_prose(unit)] for side in (self._target, self._source))
        in_order = equal_places([self.texts[j] for j in own], [expected[i] for i in theirs])
        pairs = {own[first]: theirs[second] for first, second in in_order.items()}
        free: dict[str, list[int]] = {}
        for i in sorted(set(theirs) - set(pairs.values())):
            free.setdefault(self.keys[i], []).append(i)
        shift = 0
        for j in own:
            keys = () if j in pairs else {wording(entry.sources) for entry in self._entries(j) if entry.sources}
            if options := [(abs(i - j - shift), i) for key in keys for i in free.get(key, ())]:
                pairs[j] = min(options)[1]
                free[self.keys[pairs[j]]].remove(pairs[j])
            shift = pairs[j] - j if j in pairs else shift
        self._take(pairs)

    def _gaps(self, places: dict[int, int]) -> Iterator[tuple[range, range]]:
        """The source blocks, and the ranks in `order`, that lie between each two pairs.

        `places` maps each paired i to its rank.
        """
        ends = [(-1, -1), *sorted(places.items()), (len(self._source), len(self.order))]
        return ((range(i1 + 1, i2), range(r1 + 1, r2)) for (i1, r1), (i2, r2) in pairwise(ends))

    def _ranks(self) -> dict[int, int]:
        return {self.pairs[j]: rank for rank, j in enumerate(self.order) if j in self.pairs}

    def _recognise_code(self, expected: list[str]) -> None:
        for theirs, ranks in self._gaps(self._ranks()):
            own = [self.order[rank] for rank in ranks]
            if [self.texts[j] for j in own] == [expected[i] for i in theirs]:
                self._take(dict(zip(own, theirs, strict=True)))

    def _in_source_order(self) -> list[int]:
        """A block that is not yet paired stays beside its neighbour."""
        taken, before = set(self.pairs.values()), -1
        ranks: dict[int, tuple[int, int]] = {}
        for is_paired, group in groupby(range(len(self._target)), self.pairs.__contains__):
            run = list(group)
            if is_paired:
                ranks |= {j: (self.pairs[j], 0) for j in run}
                before = self.pairs[run[-1]]
                continue
            after = self.pairs.get(run[-1] + 1, len(self._source))
            has_room = before + 1 not in taken and before + 1 < len(self._source)
            leads = not has_room and after > 0 and after - 1 not in taken
            ranks |= dict.fromkeys(run, (after, -1) if leads else (before, 1))
        return sorted(ranks, key=lambda j: (ranks[j], j))

    def _identify_the_rest(self) -> None:
        """Finds the record's entries for translator's notes, and for blocks whose source has changed or gone."""
        used = Counter(self.texts[j] for j in self.pairs)
        rest = [j for j in range(len(self._target)) if j not in self.pairs]
        # Of two identical lines, the one beside a removed paragraph is the one to remove.
        for j in sorted(
            rest, key=lambda j: not any(n not in self.pairs and self._entries(n) for n in self._neighbours(j))
        ):
            entries = self._record.with_text(self.texts[j])
            current = sorted(filter(self._record.is_current, entries), key=lambda entry: not entry.sources)
            is_telling = is_prose(self._target[j]) or "\n" in self._target[j].targets[0]
            # A draft can appear twice after a merge. omgim wrote it, so it may remove the extra copy.
            past = [
                e
                for e in entries
                if e.origin or (is_telling and e not in current and wording(e.sources) not in self.wanted)
            ]
            if spare := current[used[self.texts[j]] :] or past:
                self.seen[j] = spare[0]
                used[self.texts[j]] += 1
            else:
                self.seen.pop(j, None)

    def _likeness(self, i: int, j: int) -> float:
        """How similar block `j`'s recorded source is to source `i`.

        If the record lacks the block, its text is compared with the recorded translation of `i` instead.
        """
        if seen := self.seen.get(j):
            return similarity(wording(seen.sources).split(), self.keys[i].split()) if seen.sources else 0
        earlier = (wording(entry.targets).split() for entry in self.latest[i] if entry.targets)
        return max((similarity(text, self.texts[j].split()) for text in earlier), default=0)

    def _pair_moved_edits(self) -> dict[int, int]:
        """Pairs each changed block that has exactly one plausible partner, however far it has moved."""
        taken = set(self.pairs.values())
        theirs = [i for i, unit in enumerate(self._source) if i not in taken and is_prose(unit)]
        own = [j for j, unit in enumerate(self._target) if j not in self.pairs and is_prose(unit)]
        if not self._record.current or len(theirs) * len(own) > _MOST_COMPARISONS:
            return {}
        literals = {i: Features.of(self._source[i]).literals for i in theirs}
        found = []
        for j in own:
            shown = None if j in self.seen else Features.of(self._target[j]).literals
            found += [(j, i) for i in theirs if self._likeness(i, j) > _ALIKE or (shown and shown == literals[i])]
        counts = Counter(j for j, _ in found), Counter(i for _, i in found)
        plain = {j: i for j, i in found if counts[0][j] == counts[1][i] == 1}
        self.pairs |= plain
        self.order = self._in_source_order()
        return plain

    def _align(self, moved: dict[int, int]) -> None:
        order, known = self.order, self._ranks()
        own = [self._target[j] for j in order]
        aligner = BlockAligner(self._source, own, known, lambda i, rank, score: self._weigh(i, order[rank], score))
        places, lagging = dict(aligner.places), set[int]()
        for theirs, ranks in self._gaps(aligner.places):
            new = [rank for rank in ranks if order[rank] not in self.seen]
            ends = ((theirs.start - 1, ranks.start - 1), (theirs.stop, ranks.stop))
            edited = [(i, rank) for i, rank in ends if i in places and order[rank] not in self.seen]
            prose = [i for i in theirs if is_prose(self._source[i])]
            self.omitted |= {
                n for i, rank in edited for n in prose if abs(n - i) == 1 and aligner.is_merged(i, rank, n)
            }
            if not self._record:  # without a record, prose opposite prose is more likely a translation than a note
                places |= zip(prose, (rank for rank in new if is_prose(own[rank])), strict=False)
                is_sure = not new and all(aligner.is_sure(*end) or not is_prose(self._source[end[0]]) for end in edited)
                unsafe = set(theirs) - set(places) - self.omitted - set(() if new else self._addable(theirs, is_sure))
                lagging.update(i for i in prose if i in unsafe)
                self.omitted |= unsafe
        found = {order[rank]: (i, rank) for i, rank in places.items() if i not in known or order[rank] in moved}
        self._take({j: i for j, (i, _) in found.items() if not is_prose(self._target[j])})
        for j, (i, rank) in found.items():
            self.pairs[j] = i
            if flag := self._review_flag(i, j, i in aligner.places, i in aligner.places and aligner.is_sure(i, rank)):
                self.review_flags[j] = flag
                self.seen.pop(j, None)
        # Where the translation lacks a block that cannot be added safely, the block before the gap is flagged.
        paired = sorted((i, j) for j, i in self.pairs.items() if is_prose(self._target[j])) if lagging else []
        for i in sorted(lagging) if paired else ():
            j = paired[max(bisect_left(paired, (i, 0)) - 1, 0)][1]
            if self.review_flags.get(j) != UNCONFIRMED:
                self.review_flags[j], self.gaps[j] = UNCONFIRMED, gap_for(self._source[i])
        self._identify_the_rest()

    def _addable(self, missing: range, is_sure: bool) -> range:
        """The blocks that are safe to add to a page without a record: whole sections, or prose between sure pairs.

        Any other block might open a tag that the translation never closes, or repeat what it says in an older layout.
        """
        if is_sure and all(is_prose(self._source[i]) for i in missing):
            return missing
        starts = [
            i for i in range(missing.start, missing.stop + 1) if i == len(self._source) or _is_heading(self._source[i])
        ]
        return range(starts[0], starts[-1]) if starts and starts[-1] == missing.stop else range(0)

    def _weigh(self, i: int, j: int, score: float) -> float:
        if score and not self._record:
            return score
        wanted, own, seen = self._source[i], self._target[j], self.seen.get(j)
        if is_prose(wanted) != is_prose(own):
            # A comment in place of a paragraph means that the translator left the paragraph out on purpose.
            is_meant = self._entry(i, j) or (not seen and self.latest[i] and _COMMENT.fullmatch(own.targets[0]))
            return _KNOWN + 4 if is_prose(wanted) and is_meant else 0
        if not is_prose(own) and self._entry(i, j):
            return _KNOWN + 1
        if seen and UNCONFIRMED in seen.flags and wording(seen.sources) == self.keys[i]:
            return max(score, _KNOWN)
        if not seen and not any(entry.targets for entry in self.latest[i]):
            return score
        likeness = self._likeness(i, j)
        if (seen and not seen.sources) or not (score or likeness >= _ALIKE):
            return 0
        if not is_prose(own):
            return _KNOWN + likeness
        return _KNOWN + (4 * likeness + (0 if seen else score))

    def _review_flag(self, i: int, j: int, is_likely: bool, is_sure: bool) -> Flag | None:
        wanted, own, latest = self._source[i], self._target[j], self.latest[i]
        if seen := self.seen.get(j):
            # A short text may match an old entry for another source by chance, when a person has just typed it.
            is_chance = (
                latest and not self._record.is_current(seen) and len(self.texts[j].split()) < 3 and is_prose(own)
            )
            return UNCONFIRMED if is_chance and self._likeness(i, j) < _ALIKE else None
        if is_prose(wanted) != is_prose(own):
            return UNALIGNED
        is_waiting = any(UNCONFIRMED in entry.flags and wording(entry.targets) in self.texts for entry in latest)
        if not is_likely or is_waiting or (self._record.current and not latest):
            return UNCONFIRMED
        is_plain_edit = any(entry.targets and UNALIGNED not in entry.flags for entry in latest)
        is_plain_edit &= all(n in self.seen or n in self.pairs for n in self._neighbours(j))
        is_teachable = len(own.targets) == len(wanted.sources) and (is_sure or is_plain_edit)
        return None if is_teachable or not is_prose(own) else UNALIGNED
