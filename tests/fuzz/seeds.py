"""seeds.py TARGET FOLDER: write a fuzz target's first inputs."""

import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import zstandard

TESTS = Path(__file__).resolve().parent.parent
HEADER = struct.Struct("<16s6I")

TEXTS = {
    "ranks": ["0,4-7", "16777215"],
    "events": ["cycles:u,{branches,branch-misses}:k", "r1a8", "LLC-loads",
               "cpu/event=0x3c,umask=1,period=9/p", "sched:sched_switch"],
    "gate": ["parallel<0.8", "wall>+5%"],
}


def unpacked(data):
    """A file in the form that fuzz_result.c describes."""
    out = b""
    while data:
        _, _, kind, _, _, size, _ = HEADER.unpack_from(data)
        end = HEADER.size + size
        plain = zstandard.decompress(data[HEADER.size:end])
        out += struct.pack("<I", kind | len(plain) << 8) + plain
        data = data[end:]
    return out


def library(*flags):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "library.so")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-s", "-o", path,
                        "-Wl,-z,noseparate-code", "-I", TESTS.parent, *flags,
                        TESTS / "programs/probe/library.c"], check=True)
        return path.read_bytes()


def seeds(target):
    files = [path.read_bytes() for pattern in ("*.hpcprof", "*.journal")
             for path in (TESTS / "results").rglob(pattern)]
    if target == "unwind":
        return [library(), library("-Wl,--no-eh-frame-hdr")]
    if target == "blocks":
        return files
    if target == "result":
        return [unpacked(data) for data in files]
    return [text.encode() for text in TEXTS.get(target, [])]


if __name__ == "__main__":
    for number, seed in enumerate(seeds(sys.argv[1])):
        Path(sys.argv[2], f"seed-{number}").write_bytes(seed)
