/* stack.c - unwinding the calling thread's own stack into the rank's tree. */
#include "agent/probe/stack.h"

#include "agent/probe/mask.h"
#include "agent/probe/probe.h"
#include "agent/probe/tree.h"

static struct cache cache;

static bool read_word(struct space *space, uint64_t address, uint64_t *word)
{
    struct memory *memory = &((struct stack_reader *)space)->memory;

    if (address % sizeof(*word) ||
        ((!memory->block || address - memory->block >= MEMORY_BLOCK_BYTES) &&
         !memory_is_readable(memory, address, sizeof(*word))))
        return false;
    *word = *(const uint64_t *)address;
    return true;
}

static bool read_code(struct space *space, uint64_t address, void *bytes,
                      size_t size)
{
    struct memory memory = {0};

    (void)space;
    return memory_read(&memory, address, bytes, size);
}

static bool holds(const struct known_module *module, uint64_t pc)
{
    return pc >= module->view.start && pc < module->view.end;
}

/* An unused slot, or else the one that has been of no use for longest. */
static struct known_module *spare_slot(struct stack_reader *reader)
{
    struct known_module *oldest = reader->modules;

    for (unsigned i = 0; i < reader->module_count; i++) {
        if (reader->modules[i].view.end == 0)
            return &reader->modules[i];
        if (reader->modules[i].checked_in < oldest->checked_in)
            oldest = &reader->modules[i];
    }
    return reader->module_count < STACK_MODULES
               ? &reader->modules[reader->module_count++]
               : oldest;
}

static struct known_module *find_module(struct stack_reader *reader,
                                        uint64_t pc)
{
    struct known_module *module = reader->modules;
    struct module_view view;

    for (; module < reader->modules + reader->module_count; module++) {
        if (!holds(module, pc))
            continue;
        if (module->checked_in == reader->walks ||
            modules_still_loaded(&module->view))
            return module;
        module->view.end = 0;
    }
    if (!modules_find(pc, &view))
        return NULL;
    module = spare_slot(reader);
    module->view = view;
    if (holds(module, (uint64_t)find_module))
        reader->probe_id = view.id;
    return module;
}

static bool find(struct space *space, uint64_t pc, struct loaded *loaded)
{
    struct stack_reader *reader = (struct stack_reader *)space;
    struct known_module *module = reader->latest;

    if (!module || !holds(module, pc))
        module = reader->latest = find_module(reader, pc);
    if (!module)
        return false;
    module->checked_in = reader->walks;
    *loaded = (struct loaded){.id = module->view.id,
                              .bias = module->view.bias,
                              .entry = module->view.entry,
                              .tables = &module->view.tables};
    return true;
}

static void begin(struct stack_reader *reader)
{
    reader->space = (struct space){
        .find = find, .read_word = read_word, .read_code = read_code};
    reader->walker.space = &reader->space;
    reader->walker.cache = &cache;
    reader->memory = (struct memory){0};
    reader->latest = NULL;
    reader->walks++;
}

void stack_escape(struct stack_reader *reader)
{
    if (reader->walking)
        siglongjmp(reader->escape, 1);
}

static bool walk(struct stack_reader *reader, const struct registers *regs)
{
    bool complete;

    begin(reader);
    if (sigsetjmp(reader->escape, 0)) {
        reader->walking = false;
        reader->walker.depth = 0;
        mask_allow_faults();
        return false;
    }
    reader->walking = true;
    complete = walker_walk(&reader->walker, regs);
    reader->walking = false;
    return complete;
}

uint32_t stack_node(struct stack_reader *reader, const struct registers *regs)
{
    struct place *frames = reader->walker.frames;
    bool complete = walk(reader, regs);
    unsigned depth = 0;

    for (unsigned i = 0; i < reader->walker.depth; i++)
        if (!frames[i].module || frames[i].module != reader->probe_id)
            frames[depth++] = frames[i];
    return tree_add_stack(frames, depth, complete);
}

uint64_t stack_place(struct stack_reader *reader, uint64_t pc)
{
    struct loaded loaded;

    begin(reader);
    return find(&reader->space, pc, &loaded)
               ? PLACE(loaded.id, pc - loaded.bias)
               : 0;
}
