/* records.c - the layout of the records that the kernel is asked for. */
#include "agent/perf/records.h"

#include <string.h>
#include <time.h>

/* The words that every sample starts with. Other records end in the same
 * three, but with the id last.
 */
enum {
    WORD_HEADER,
    WORD_ID,
    WORD_THREAD,
    WORD_TIME,
    FIXED_WORDS,
};

void records_request(struct perf_event_attr *attr, size_t stack_bytes)
{
    attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID |
                        PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
                        PERF_SAMPLE_STACK_USER;
    /* With a fixed period, this would have every software event sampled. */
    if (attr->freq)
        attr->sample_type |= PERF_SAMPLE_PERIOD;
    attr->sample_regs_user = REGISTERS_PERF_MASK;
    attr->sample_stack_user = stack_bytes;
    attr->sample_id_all = 1;
    attr->use_clockid = 1;
    attr->clockid = CLOCK_MONOTONIC;
}

static size_t word_count(const struct perf_event_header *record)
{
    return record->size / sizeof(uint64_t);
}

int64_t record_time_ns(const struct perf_event_header *record)
{
    const int64_t *words = (const int64_t *)record;

    if (word_count(record) < FIXED_WORDS)
        return 0;
    return words[record->type == PERF_RECORD_SAMPLE ? WORD_TIME
                                                    : word_count(record) - 2];
}

uint64_t record_sample_id(const struct perf_event_header *record)
{
    return word_count(record) > WORD_ID ? ((const uint64_t *)record)[WORD_ID]
                                        : 0;
}

/* At 'words': the room, that many bytes, and how many of them are filled. */
static void parse_stack(const uint64_t *words, const uint64_t *end,
                        struct stack_copy *stack)
{
    uint64_t room = words[0] / sizeof(uint64_t);

    *stack = (struct stack_copy){.bytes = words + 1};
    if (room > 0 && room + 2 <= (uint64_t)(end - words) &&
        words[1 + room] <= words[0])
        stack->size = words[1 + room];
}

bool record_parse_sample(const struct perf_event_header *record,
                         bool has_period, struct sample_record *sample)
{
    const int register_words = __builtin_popcountll(REGISTERS_PERF_MASK);
    const uint64_t *words = (const uint64_t *)record;
    const uint64_t *end = words + word_count(record);
    uint32_t thread[2];
    uint64_t abi;

    if (end - words < FIXED_WORDS + has_period + 2)
        return false;
    memcpy(thread, &words[WORD_THREAD], sizeof(thread));
    *sample = (struct sample_record){.id = words[WORD_ID],
                                     .pid = (pid_t)thread[0],
                                     .tid = (pid_t)thread[1],
                                     .time_ns = (int64_t)words[WORD_TIME]};
    words += FIXED_WORDS;
    if (has_period)
        sample->period = *words++;
    abi = *words++;
    if (abi == PERF_SAMPLE_REGS_ABI_NONE)
        return true;
    if (end - words <= register_words)
        return false;
    sample->has_registers = true;
    registers_from_perf(&sample->registers, words);
    parse_stack(words + register_words, end, &sample->stack);
    /* The unwinder would misread a 32-bit program's stack. */
    if (abi != PERF_SAMPLE_REGS_ABI_64)
        sample->stack.size = 0;
    return true;
}
