"""Exact waits and first causes, from the traces of programs/mpi/trace.c."""

from bisect import bisect_right
from collections import Counter, defaultdict, namedtuple

Operation = namedtuple(
    "Operation", "rank role members peer tag post start end blocked")


def read(directory):
    for path in directory.glob("trace.*"):
        rank = int(path.suffix[1:])
        for line in path.read_text().splitlines():
            role, *numbers = line.split()
            yield Operation(rank, role, *map(int, numbers))


def messages(operations):
    """Each side of each message, with when and who its partner was."""
    channels = defaultdict(lambda: ([], []))
    for op in operations:
        if op.role == "send":
            channels[op.members, op.rank, op.peer, op.tag][0].append(op)
        elif op.role == "receive":
            channels[op.members, op.peer, op.rank, op.tag][1].append(op)
    for sends, receives in channels.values():
        assert len(sends) == len(receives), "the trace misses some calls"
        for send, receive in zip(sends, receives):
            yield receive, send.post, send.rank
            for arrival in (receive.post, receive.blocked):
                if arrival <= send.end:
                    yield send, arrival, receive.rank


def collectives(operations):
    """Each call, with each member that came before it ended."""
    calls = defaultdict(list)
    counts = Counter()
    for op in operations:
        if op.role not in ("send", "receive"):
            counts[op.members, op.rank] += 1
            calls[op.members, counts[op.members, op.rank]].append(op)
    for members in calls.values():
        last = max(op.post for op in members)
        for op in members:
            if op.role == "finalize":
                op = op._replace(end=last)
            for other in members:
                if other.post <= op.end:
                    yield op, other.post, other.rank


class Oracle:
    """wait_s and caused_wait_s by rank, as hpcprof defines them."""

    def __init__(self, directory):
        operations = sorted(read(directory), key=lambda op: op.post)
        latest = {}
        for source in (messages, collectives):
            for op, arrival, late in source(operations):
                if late != op.rank and arrival > op.start:
                    call = op.rank, op.start
                    latest[call] = max(latest.get(call, (0, 0)),
                                       (min(arrival, op.end), late))
        self.waits = defaultdict(list)
        for (rank, start), (end, late) in sorted(latest.items()):
            self.waits[rank].append((start, end, late))
        self.wait_s = Counter()
        self.caused_wait_s = Counter()
        for rank, waits in list(self.waits.items()):
            for start, end, late in waits:
                self.wait_s[rank] += (end - start) / 1e9
                self.blame(start, end, late)

    def blame(self, start, end, rank):
        """Whatever part of the time 'rank' itself waited, passes on."""
        waits = self.waits[rank]
        own = end - start
        first = max(bisect_right(waits, (start,)) - 1, 0)
        for since, until, late in waits[first:bisect_right(waits, (end,))]:
            since, until = max(since, start), min(until, end)
            if since < until:
                own -= until - since
                self.blame(since, until, late)
        self.caused_wait_s[rank] += own / 1e9
