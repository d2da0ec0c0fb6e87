/* rhythm.c - five functions take 4 ms of CPU time each, in strict rotation. A
 * steady timer of 50 Hz would meet only one of them.
 */
#include "tests/programs/probe/planted.h"

#define BEAT_S 0.004
#define BARS 80

#define BEAT(n)                                                                \
    static FRAME void beat_##n(double until_s)                                 \
    {                                                                          \
        while (cpu_s() < until_s + (n)*BEAT_S)                                 \
            for (int i = 0; i < 100000; i++)                                   \
                KEEP_FRAME();                                                  \
    }

BEAT(0)
BEAT(1)
BEAT(2)
BEAT(3)
BEAT(4)

int main(void)
{
    static void (*const beats[])(double) = {beat_0, beat_1, beat_2, beat_3,
                                            beat_4};

    for (int bar = 0; bar < BARS; bar++)
        for (int i = 0; i < 5; i++)
            beats[i]((5 * bar + 1) * BEAT_S);
    return 0;
}
