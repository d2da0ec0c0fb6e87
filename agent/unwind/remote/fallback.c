/* fallback.c - libunwind, for the entries that the walker cannot interpret.
 *
 * The walker has fixed limits, such as the depth of remembered states, because
 * it runs in signal handlers. libunwind has none. It is asked only where an
 * entry exists, since it guesses elsewhere.
 */
#include "agent/unwind/remote/fallback.h"

#ifdef HAVE_UNWIND

#include <libunwind.h>
#include <string.h>

/* Exported for users with their own accessors, but not declared. */
#define search_table UNW_OBJ(dwarf_search_unwind_table)
int search_table(unw_addr_space_t space, unw_word_t pc, unw_dyn_info_t *table,
                 unw_proc_info_t *info, int need_unwind_info, void *context);

/* Where libunwind is told that the index lies, as it may exist only here. */
#define INDEX_ADDRESS UINT64_C(0xf000000000000000)

#ifdef __aarch64__
#define PC_NUMBER UNW_AARCH64_PC
#else
#define PC_NUMBER UNW_REG_IP
#endif

struct request {
    struct space *space;
    const struct registers *regs;
    uint64_t pc;
    struct loaded loaded;
};

static int find_entry(unw_addr_space_t space, unw_word_t pc,
                      unw_proc_info_t *info, int need_unwind_info,
                      void *context)
{
    const struct loaded *loaded = &((struct request *)context)->loaded;
    unw_dyn_info_t table = {
        .end_ip = UINT64_MAX,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = loaded->bias + loaded->tables->index_base,
                  .table_len = loaded->tables->index_count,
                  .table_data = INDEX_ADDRESS}};

    return search_table(space, pc, &table, info, need_unwind_info, context);
}

static void release_entry(unw_addr_space_t space, unw_proc_info_t *info,
                          void *context)
{
    (void)space;
    (void)info;
    (void)context;
}

static int no_dynamic_entries(unw_addr_space_t space, unw_word_t *list,
                              void *context)
{
    (void)space;
    (void)list;
    (void)context;
    return -UNW_ENOINFO;
}

static bool read_span(const struct span *span, uint64_t address, uint64_t *word)
{
    struct cursor cursor = cursor_at(span, address);

    if (!cursor_has_more(&cursor))
        return false;
    *word =
        cursor_unsigned(&cursor, cursor.rest.size < 8 ? cursor.rest.size : 8);
    return true;
}

static int access_memory(unw_addr_space_t space, unw_word_t address,
                         unw_word_t *word, int writing, void *context)
{
    struct request *request = context;
    const struct tables *tables = request->loaded.tables;
    struct span index = {.bytes = tables->index,
                         .size = tables->index_count * sizeof(struct index_row),
                         .address = INDEX_ADDRESS};

    (void)space;
    return !writing &&
                   (read_span(&index, address, word) ||
                    read_span(&tables->frames, address - request->loaded.bias,
                              word) ||
                    request->space->read_word(request->space, address, word) ||
                    request->space->read_code(request->space, address, word, 8))
               ? 0
               : -UNW_EINVAL;
}

/* libunwind numbers registers as DWARF does. */
static int access_register(unw_addr_space_t space, unw_regnum_t number,
                           unw_word_t *value, int writing, void *context)
{
    struct request *request = context;

    (void)space;
    if (writing)
        return -UNW_EREADONLYREG;
    if (number == PC_NUMBER)
        *value = request->pc;
    else if (registers_know(request->regs, number))
        *value = request->regs->values[number];
    else
        return -UNW_EBADREG;
    return 0;
}

static bool read_caller(unw_cursor_t *cursor, struct registers *caller)
{
    unw_word_t value;

    for (unsigned i = 0; i < REGISTERS_KEPT; i++)
        if (unw_get_reg(cursor, registers_kept[i], &value) == 0)
            registers_set(caller, registers_kept[i], value);
    if (unw_get_reg(cursor, UNW_REG_SP, &value) < 0)
        return false;
    registers_set(caller, REGISTER_SP, value);
    if (unw_get_reg(cursor, UNW_REG_IP, &value) < 0)
        return false;
    registers_set(caller, REGISTER_RETURN, value);
    return true;
}

bool fallback_step(struct space *space, struct registers *regs, uint64_t pc)
{
    unw_accessors_t accessors = {.find_proc_info = find_entry,
                                 .put_unwind_info = release_entry,
                                 .get_dyn_info_list_addr = no_dynamic_entries,
                                 .access_mem = access_memory,
                                 .access_reg = access_register};
    struct request request = {.space = space, .regs = regs, .pc = pc};
    struct registers caller = {0};
    unw_addr_space_t view;
    unw_cursor_t cursor;
    bool stepped;

    if (!space->find(space, pc, &request.loaded) ||
        !(view = unw_create_addr_space(&accessors, 0)))
        return false;
    stepped = unw_init_remote(&cursor, view, &request) == 0 &&
              unw_step(&cursor) > 0 && read_caller(&cursor, &caller);
    unw_destroy_addr_space(view);
    *regs = caller;
    return stepped;
}

#else

bool fallback_step(struct space *space, struct registers *regs, uint64_t pc)
{
    (void)space;
    (void)regs;
    (void)pc;
    return false;
}

#endif
