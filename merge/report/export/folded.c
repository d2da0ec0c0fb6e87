/* folded.c - one line for each stack, as flame graph tools take it. */
#include <inttypes.h>

#include "merge/report/export/export.h"
#include "merge/report/export/stacks.h"
#include "merge/report/words/phrase.h"
#include "merge/report/words/text.h"

struct folding {
    const struct job *job;
    FILE *out;
    bool failed;
};

static void put_stack(const struct weighted_stack *stack, void *context)
{
    struct folding *folding = context;
    struct pool pool = {0};

    for (size_t i = 0; i < stack->depth; i++) {
        const char *name = phrase_function(folding->job, stack->functions[i]);

        if (i > 0)
            fputc(';', folding->out);
        /* The format has no way to escape its separator. */
        for (name = text_clean(&pool, name, TEXT_PRINTABLE); *name; name++)
            fputc(*name == ';' ? ':' : *name, folding->out);
    }
    fprintf(folding->out, "%s %" PRId64 "\n",
            stack->asleep ? ";" OFF_CPU_FRAME : "", stack->weight);
    folding->failed |= pool_clear(&pool) < 0;
}

int export_folded(const struct job *job, FILE *out)
{
    struct folding folding = {.job = job, .out = out};

    if (stacks_each(job, NULL, put_stack, &folding) < 0)
        return -1;
    return folding.failed || ferror(out) ? -1 : 0;
}
