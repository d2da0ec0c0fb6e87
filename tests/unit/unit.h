/* unit.h - cmocka, with the headers that it needs before it. */
#ifndef HPCPROF_TESTS_UNIT_H
#define HPCPROF_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* As assert_true, but static analysis knows that a failure does not return. */
#define require(condition)                                                     \
    do {                                                                       \
        if (!(condition)) {                                                    \
            fail_msg("%s", #condition);                                        \
            abort();                                                           \
        }                                                                      \
    } while (0)

#define assert_contains(text, part)                                            \
    do {                                                                       \
        if (!strstr(text, part))                                               \
            fail_msg("'%s' lacks '%s'", text, part);                           \
    } while (0)

#endif
