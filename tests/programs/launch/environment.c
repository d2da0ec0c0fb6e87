/* environment.c - says whether anything was to be preloaded into it. */
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    puts(getenv("LD_PRELOAD") ? "preload" : "no preload");
    return 0;
}
