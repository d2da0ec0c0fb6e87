/* library.c - a library to load and unload. WORK names its busy function. */
#include "tests/programs/probe/planted.h"

#ifndef WORK
#define WORK in_library
#endif

static FRAME void WORK(double seconds)
{
    burn(seconds);
    KEEP_FRAME();
}

void enter(double seconds);
void enter(double seconds)
{
    WORK(seconds);
    KEEP_FRAME();
}
