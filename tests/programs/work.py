"""Ranks without MPI. Rank 2 works longest; each notes how long it lived."""

import os
import time
from pathlib import Path

rank = int(os.environ["OMPI_COMM_WORLD_RANK"])
while time.process_time() < (1.2 if rank == 2 else 0.15):
    sum(range(10000))

fields = Path("/proc/self/stat").read_text().rpartition(")")[2].split()
born = int(fields[19]) / os.sysconf("SC_CLK_TCK")
lived = time.clock_gettime(time.CLOCK_BOOTTIME) - born
Path(f"time.{rank}").write_text(str(lived))
