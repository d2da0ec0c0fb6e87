/* tables.c - finding a function's entry in a module's .eh_frame. */
#include "agent/unwind/tables.h"

#include <string.h>

#include "agent/unwind/registers.h"

/* A record's contents, after its length. */
static struct cursor open_record(const struct tables *tables, uint64_t address)
{
    struct cursor cursor = cursor_at(&tables->frames, address);
    uint64_t size = cursor_unsigned(&cursor, 4);

    if (size == UINT32_MAX)
        size = cursor_unsigned(&cursor, 8);
    return cursor_take(&cursor, size);
}

/* Each letter says what comes next in 'data'. */
static bool read_augmentation(struct cursor letters, struct cursor data,
                              struct entry *entry)
{
    for (;;) {
        switch (cursor_unsigned(&letters, 1)) {
        case '\0':
            return !data.failed;
        case 'R':
            entry->pointer_encoding = cursor_unsigned(&data, 1);
            break;
        case 'P': /* the language's exception handler */
            cursor_pointer(&data, cursor_unsigned(&data, 1) & POINTER_FORMAT);
            break;
        case 'L': /* the encoding of that handler's data */
            cursor_unsigned(&data, 1);
            break;
        case 'S':
            entry->is_signal_frame = true;
            break;
        case 'B': /* aarch64: the second key signs return addresses */
        case 'G': /* aarch64: the frame has memory tags */
            break;
        default:
            return false;
        }
    }
}

static bool read_common(struct cursor record, struct entry *entry,
                        bool *augmented)
{
    uint64_t id = cursor_unsigned(&record, 4);
    uint64_t version = cursor_unsigned(&record, 1);
    struct cursor letters = record;
    uint64_t first = cursor_unsigned(&letters, 1);
    uint64_t column;

    if (id != 0 || (version != 1 && version != 3) || (first && first != 'z'))
        return false;
    while (cursor_unsigned(&record, 1) != '\0')
        continue;
    entry->code_factor = cursor_uleb(&record);
    entry->data_factor = cursor_sleb(&record);
    column = version == 1 ? cursor_unsigned(&record, 1) : cursor_uleb(&record);
    *augmented = first == 'z';
    if (*augmented &&
        !read_augmentation(letters, cursor_take(&record, cursor_uleb(&record)),
                           entry))
        return false;
    entry->common_program = record;
    return !record.failed && column == REGISTER_RETURN;
}

bool tables_read(const struct tables *tables, uint64_t address,
                 struct entry *entry, uint64_t *next)
{
    struct cursor record = open_record(tables, address);
    uint64_t here = record.rest.address;
    uint64_t distance;
    bool augmented;

    *next = cursor_has_more(&record) ? here + record.rest.size : 0;
    *entry = (struct entry){.pointer_encoding = POINTER_NATIVE};
    distance = cursor_unsigned(&record, 4);
    if (distance == 0 ||
        !read_common(open_record(tables, here - distance), entry, &augmented))
        return false;
    entry->start = cursor_pointer(&record, entry->pointer_encoding);
    entry->end =
        entry->start +
        cursor_pointer(&record, entry->pointer_encoding & POINTER_FORMAT);
    if (augmented)
        cursor_take(&record, cursor_uleb(&record));
    entry->program = record;
    return !record.failed;
}

static struct index_row index_row(const struct tables *tables, uint64_t i)
{
    struct index_row row;

    memcpy(&row, tables->index + i * sizeof(row), sizeof(row));
    return row;
}

bool tables_find(const struct tables *tables, uint64_t address,
                 struct entry *entry)
{
    int64_t offset = (int64_t)(address - tables->index_base);
    uint64_t low = 0;
    uint64_t high = tables->index_count;
    uint64_t next;

    while (low < high) {
        uint64_t middle = low + (high - low) / 2;

        if (index_row(tables, middle).function <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 &&
           tables_read(tables,
                       tables->index_base + index_row(tables, low - 1).entry,
                       entry, &next) &&
           entry->start <= address && address < entry->end;
}
