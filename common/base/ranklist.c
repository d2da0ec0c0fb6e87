/* ranklist.c - sets of ranks, read and written as "0,4-7". */
#include "common/base/ranklist.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The index of the first range that ends at or after 'rank'. */
static size_t search(const struct ranklist *list, uint32_t rank)
{
    size_t low = 0;
    size_t high = list->ranges.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (list->ranges.items[middle].last < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int ranklist_add(struct ranklist *list, uint32_t first, uint32_t last)
{
    size_t count = list->ranges.count;
    size_t from = search(list, first ? first - 1 : 0);
    size_t to = from;
    struct rank_range *items = list->ranges.items;

    for (; to < count && items[to].first <= (uint64_t)last + 1; to++) {
        if (items[to].first < first)
            first = items[to].first;
        if (items[to].last > last)
            last = items[to].last;
    }
    if (to == from && !ARRAY_PUSH(&list->ranges))
        return -1;
    items = list->ranges.items;
    memmove(items + from + 1, items + to, (count - to) * sizeof(*items));
    items[from] = (struct rank_range){.first = first, .last = last};
    list->ranges.count = from + 1 + (count - to);
    return 0;
}

static bool read_rank(const char **cursor, uint32_t *rank)
{
    const char *start = *cursor + strspn(*cursor, " ");
    unsigned long value;
    char *end;

    if (!isdigit((unsigned char)*start))
        return false;
    value = strtoul(start, &end, 10);
    *cursor = end + strspn(end, " ");
    *rank = (uint32_t)value;
    return value <= RANK_MAX;
}

static bool read_range(const char **cursor, struct rank_range *range)
{
    if (!read_rank(cursor, &range->first))
        return false;
    range->last = range->first;
    if (**cursor == '-') {
        (*cursor)++;
        if (!read_rank(cursor, &range->last))
            return false;
    }
    return **cursor == ',' || **cursor == '\0';
}

int ranklist_parse(struct ranklist *list, const char *text, struct error *err)
{
    const char *cursor = text;

    do {
        struct rank_range range;

        if (!read_range(&cursor, &range))
            return error_set(err,
                             "'%s' is not a list of ranks from 0 to %u, "
                             "such as 0,4-7",
                             text, RANK_MAX);
        if (range.last < range.first)
            return error_set(err, "the range %u-%u runs backwards", range.first,
                             range.last);
        if (ranklist_add(list, range.first, range.last) < 0)
            return error_set(err, "out of memory reading a list of ranks");
    } while (*cursor++ == ',');
    return 0;
}

bool ranklist_overlaps(const struct ranklist *list, uint32_t first,
                       uint32_t last)
{
    size_t at = search(list, first);

    return at < list->ranges.count && list->ranges.items[at].first <= last;
}

bool ranklist_has(const struct ranklist *list, uint32_t rank)
{
    return ranklist_overlaps(list, rank, rank);
}

size_t ranklist_count(const struct ranklist *list)
{
    size_t count = 0;

    ARRAY_EACH (range, &list->ranges)
        count += (size_t)(range->last - range->first) + 1;
    return count;
}

char *ranklist_format(const struct ranklist *list, char *text, size_t size)
{
    static const char more[] = ",...";
    size_t used = 0;

    text[0] = '\0';
    for (size_t i = 0; i < list->ranges.count; i++) {
        const struct rank_range *range = &list->ranges.items[i];
        size_t reserved = i + 1 < list->ranges.count ? sizeof(more) : 1;
        char piece[32];
        size_t length = (size_t)snprintf(piece, sizeof(piece), "%s%u",
                                         i ? "," : "", range->first);

        if (range->last > range->first)
            length += (size_t)snprintf(piece + length, sizeof(piece) - length,
                                       "-%u", range->last);
        if (used + length + reserved > size) {
            snprintf(text + used, size - used, "%s", i ? more : more + 1);
            break;
        }
        memcpy(text + used, piece, length + 1);
        used += length;
    }
    return text;
}

void ranklist_clear(struct ranklist *list)
{
    ARRAY_CLEAR(&list->ranges);
}
