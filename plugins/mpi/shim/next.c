/* next.c - finding MPI's functions behind the shim's. */
#include "plugins/mpi/shim/next.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* What the code in [start, end) reaches. These are never changed or freed. */
struct next_local {
    uintptr_t start;
    uintptr_t end;
    shim_function function;
    const void *init; /* PMPI_Init in the same scope, if there is one */
    struct next_local *older;
};

/* A search for the loaded object that holds 'address', or else for the
 * 'index'th. The name is copied, since dlopen cannot be called in the search.
 */
struct object {
    uintptr_t address;
    size_t index;
    uintptr_t start;
    uintptr_t end;
    char name[4096];
};

static const void *chosen_init;
/* The program started with an MPI, which every caller therefore reaches. */
static bool mpi_came_first;

static int match_object(struct dl_phdr_info *info, size_t size, void *context)
{
    struct object *object = context;
    bool found = !object->address && object->index-- == 0;

    (void)size;
    for (int i = 0; !found && i < info->dlpi_phnum; i++) {
        uintptr_t start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
        uintptr_t end = start + info->dlpi_phdr[i].p_memsz;

        found = info->dlpi_phdr[i].p_type == PT_LOAD &&
                object->address >= start && object->address < end;
        if (found) {
            object->start = start;
            object->end = end;
        }
    }
    if (found)
        snprintf(object->name, sizeof(object->name), "%s", info->dlpi_name);
    return found;
}

static bool is_in_shim(const void *address)
{
    Dl_info own;
    Dl_info other;

    return dladdr(&chosen_init, &own) && dladdr(address, &other) &&
           own.dli_fbase == other.dli_fbase;
}

/* Looks in an object and its dependencies. If the name is there the handle is
 * kept, so that the library stays loaded while its functions are cached.
 */
static void *symbol_under(const struct object *object, const char *name)
{
    void *handle =
        object->name[0] ? dlopen(object->name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = handle ? dlsym(handle, name) : NULL;

    if (symbol && !is_in_shim(symbol))
        return symbol;
    if (handle)
        dlclose(handle);
    return NULL;
}

/* The caller's object may lack the name, if it made the call through a pointer
 * or is underlinked. Then any object that has it will do.
 */
static void *local_symbol(const char *name, const void *caller,
                          struct object *object)
{
    void *symbol = NULL;

    object->address = object->start = (uintptr_t)caller;
    object->end = object->start + 1;
    if (dl_iterate_phdr(match_object, object))
        symbol = symbol_under(object, name);
    object->address = 0;
    for (size_t i = 0; !symbol; i++) {
        object->index = i;
        if (!dl_iterate_phdr(match_object, object))
            break;
        symbol = symbol_under(object, name);
    }
    return symbol;
}

static void *global_symbol(const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);

    if (!symbol)
        dlerror();
    return symbol;
}

void *next_symbol(const char *name, const void *caller)
{
    struct object object;
    void *symbol = global_symbol(name);

    if (!symbol) {
        symbol = local_symbol(name, caller, &object);
        dlerror();
    }
    return symbol;
}

void next_choose(const void *init)
{
    chosen_init = init;
}

/* Reached only by a program that looked for this call and took the shim's for
 * it; see weak.c. Any value but 0 is an error code.
 */
static int absent(void)
{
    return 16;
}

static struct next explain_absence(const char *name)
{
    static atomic_flag explained = ATOMIC_FLAG_INIT;

    if (!atomic_flag_test_and_set(&explained))
        dprintf(STDERR_FILENO,
                HPCPROF_COMMAND
                ": the program found %s only because it is being profiled, and "
                "the call fails; use --no-preload\n",
                name);
    return (struct next){.function = (shim_function)absent, .foreign = true};
}

static bool was_loaded_before(const void *address, const void *other)
{
    struct link_map *map;
    struct link_map *later;
    Dl_info info;

    if (!dladdr1(address, &info, (void **)&map, RTLD_DL_LINKMAP) ||
        !dladdr1(other, &info, (void **)&later, RTLD_DL_LINKMAP))
        return true;
    while (map && map != later)
        map = map->l_next;
    return map;
}

/* A module keeps its own library if the global one came after it. */
static struct next_local bind_caller(const char *name, const void *caller)
{
    struct object object;
    void *global = global_symbol(name);
    void *local = local_symbol(name, caller, &object);
    struct next_local found = {.start = object.start, .end = object.end};

    if (global && (!local || was_loaded_before(global, caller))) {
        found.function = (shim_function)global;
        found.init = next_symbol("PMPI_Init", global);
    } else if (local) {
        found.function = (shim_function)local;
        found.init = symbol_under(&object, "PMPI_Init");
    }
    dlerror();
    return found;
}

static struct next from_local(const struct next_local *local)
{
    return (struct next){.function = local->function,
                         .foreign = local->init != chosen_init};
}

struct next next_search(struct next_cache *cache, const char *name,
                        const void *caller)
{
    struct next_local found;
    struct next_local *kept;

    for (struct next_local *at = cache->locals; at; at = at->older)
        if ((uintptr_t)caller >= at->start && (uintptr_t)caller < at->end)
            return from_local(at);
    if (mpi_came_first)
        cache->global = (shim_function)global_symbol(name);
    if (cache->global)
        return (struct next){.function = cache->global};
    found = bind_caller(name, caller);
    if (!found.function)
        return explain_absence(name);
    kept = malloc(sizeof(*kept));
    if (kept) {
        *kept = found;
        kept->older = cache->locals;
        while (
            !atomic_compare_exchange_weak(&cache->locals, &kept->older, kept))
            continue;
    }
    return from_local(&found);
}

static __attribute__((constructor)) void look_for_mpi(void)
{
    mpi_came_first = global_symbol("MPI_Init");
}
