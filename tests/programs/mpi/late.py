"""Loads MPI late and outside the global scope. Rank 1 is 0.2 s late."""

import ctypes
import sys
import time

stand_in = ctypes.CDLL(sys.argv[1])
assert stand_in.use_alien() == 0

from mpi4py import MPI  # noqa: E402

world = MPI.COMM_WORLD
world.Barrier()
if world.rank == 1:
    time.sleep(0.2)
for _ in range(10):
    total = bytearray(1)
    world.Allreduce([b"\1", MPI.UNSIGNED_CHAR], [total, MPI.UNSIGNED_CHAR])
    assert total[0] == 2
assert stand_in.use_alien() == 0
