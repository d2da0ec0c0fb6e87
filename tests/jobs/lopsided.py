"""The imbalanced job that the tests of reports share."""

import functools
import subprocess

from harness import mpirun, need

HOSTILE = b"=cmd()</script><img src=x onerror=alert(1)>\"';\x1b[31m\n\xff"


@functools.cache
def lopsided(new_site, program, ranks=2, steps_ms=(100, 25), hostile=False,
             repeat=0):
    """A site whose one result is that job's. 'repeat' asks for another run."""
    site = new_site()
    command = [program("report/lopsided.c", mpi="openmpi"), *steps_ms]
    if hostile:
        # Without debug information the name comes from the symbol.
        subprocess.run([need("objcopy"), "--strip-debug", "--redefine-sym",
                        b"oddly_named=" + HOSTILE.replace(b"=", b"-"),
                        command[0], site.directory / "app"], check=True)
        command = ["./app", *steps_ms,
                   HOSTILE.decode(errors="surrogateescape")]
    site.summary = site.run(*mpirun(ranks), site.hpcprof, *command).stderr
    (site.result,) = site.results()
    return site
