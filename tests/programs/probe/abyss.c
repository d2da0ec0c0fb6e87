/* abyss.c - works at the bottom of a stack that is too deep to unwind cheaply.
 *
 *   abyss SECONDS
 */
#include "tests/programs/probe/planted.h"

static FRAME void descend(int depth, double seconds)
{
    char bytes[2048];

    USE(bytes);
    if (depth > 0)
        descend(depth - 1, seconds);
    else
        burn(seconds);
    USE(bytes);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    TIMED(cpu_s, descend, 2500, strtod(argv[1], NULL));
    return 0;
}
