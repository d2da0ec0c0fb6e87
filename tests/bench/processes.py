"""The memory and CPU time of a running job's processes."""

import re
from pathlib import Path


def read(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""


def descendants(pid):
    """The name of each process below 'pid', by its id."""
    found = {}
    for task in Path(f"/proc/{pid}/task").glob("*"):
        for child in read(pid, f"task/{task.name}/children").split():
            found[child] = read(child, "comm").strip()
            found.update(descendants(child))
    return found


def pss_bytes(pids):
    found = (re.search(r"^Pss: +(\d+)", read(pid, "smaps_rollup"), re.M)
             for pid in pids)
    return sum(1024 * int(match[1]) for match in found if match)


def cpu_s(pids):
    return sum(int(task.read_text().split()[0]) for pid in pids
               for task in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
