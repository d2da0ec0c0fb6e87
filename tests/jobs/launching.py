"""What the tests of launching, signals and endings share."""

import os
import re
import select
import time
from pathlib import Path


def summaries(text):
    """How many closing summaries a job printed."""
    return len(re.findall(r"ranks? on [0-9,]+ nodes? ", text))


def codes(report):
    return {warning["code"] for warning in report["warnings"]}


def until(condition, timeout=20):
    """Wait for a true value, and return it."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return value


def read_line(process, timeout=30):
    """The next line of output, leaving the rest for communicate()."""
    line = b""
    while not line.endswith(b"\n"):
        assert select.select([process.stdout], [], [], timeout)[0], "no line"
        byte = os.read(process.stdout.fileno(), 1)
        assert byte, f"it ended early: {process.stderr.read()}"
        line += byte
    return line.decode().strip()


def processes_in(directory, name=None):
    """The live processes that work in a test's own directory."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if (entry / "cwd").readlink() == directory and name in (
                    None, (entry / "comm").read_text().strip()):
                found.append(int(entry.name))
        except OSError:
            continue
    return sorted(found)


def send(pids, number):
    for pid in pids:
        try:
            os.kill(pid, number)
        except ProcessLookupError:
            continue
