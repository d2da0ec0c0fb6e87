/* pfm.c - processors' own event names, from libpfm4. */
#include "agent/events/names.h"

#ifdef HAVE_PFM
#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libpfm.so.4"
#define ALL_MODELS "LIBPFM_ENCODE_INACTIVE"

struct pfm {
    void *library;
    __typeof__(pfm_initialize) *initialize;
    __typeof__(pfm_terminate) *terminate;
    __typeof__(pfm_get_os_event_encoding) *get_os_event_encoding;
    __typeof__(pfm_get_pmu_info) *get_pmu_info;
    __typeof__(pfm_get_event_info) *get_event_info;
    __typeof__(pfm_get_event_attr_info) *get_event_attr_info;
    __typeof__(pfm_get_event_next) *get_event_next;
};

#define BIND(pfm, name) ((pfm)->name = dlsym((pfm)->library, "pfm_" #name))

/* With 'all_models' it knows the processors that this node is not, too. */
static bool pfm_load(struct pfm *pfm, bool all_models)
{
    bool ready;

    pfm->library = dlopen(PFM_FOLDER "/" LIBRARY, RTLD_LAZY);
    if (!pfm->library)
        pfm->library = dlopen(LIBRARY, RTLD_LAZY);
    if (!pfm->library)
        return false;
    if (all_models)
        setenv(ALL_MODELS, "1", 1);
    else
        unsetenv(ALL_MODELS);
    ready = BIND(pfm, initialize) && BIND(pfm, terminate) &&
            BIND(pfm, get_os_event_encoding) && BIND(pfm, get_pmu_info) &&
            BIND(pfm, get_event_info) && BIND(pfm, get_event_attr_info) &&
            BIND(pfm, get_event_next) && pfm->initialize() == PFM_SUCCESS;
    unsetenv(ALL_MODELS);
    if (!ready)
        dlclose(pfm->library);
    return ready;
}

static void pfm_unload(struct pfm *pfm)
{
    pfm->terminate();
    dlclose(pfm->library);
}

bool pfm_available(void)
{
    struct pfm pfm;

    if (!pfm_load(&pfm, false))
        return false;
    pfm_unload(&pfm);
    return true;
}

static bool encode(const struct pfm *pfm, const char *name, struct event *event)
{
    struct perf_event_attr attr = {0};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof(request)};

    if (pfm->get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
                                   &request) != PFM_SUCCESS)
        return false;
    event->type = attr.type;
    event->config[0] = attr.config;
    event->config[1] = attr.config1;
    event->config[2] = attr.config2;
    if (attr.exclude_user != attr.exclude_kernel)
        event->modes = attr.exclude_user ? EVENT_KERNEL : EVENT_USER;
    return true;
}

/* An unqualified name is tried only on the first model that has its stem. */
static bool some_model_has(const struct pfm *pfm, const char *name)
{
    char qualified[2 * EVENT_NAME_BYTES];
    struct event unused = {0};

    if (strstr(name, "::"))
        return encode(pfm, name, &unused);
    for (int model = PFM_PMU_NONE; model < PFM_PMU_MAX; model++) {
        pfm_pmu_info_t pmu = {.size = sizeof(pmu)};

        if (pfm->get_pmu_info(model, &pmu) != PFM_SUCCESS)
            continue;
        snprintf(qualified, sizeof(qualified), "%s::%s", pmu.name, name);
        if (encode(pfm, qualified, &unused))
            return true;
    }
    return false;
}

static bool pfm_find(const char *name, struct event *event)
{
    struct pfm pfm;
    bool found;

    if (!pfm_load(&pfm, false))
        return false;
    found = encode(&pfm, name, event);
    pfm_unload(&pfm);
    if (found || !pfm_load(&pfm, true))
        return found;
    found = some_model_has(&pfm, name);
    pfm_unload(&pfm);
    if (found) {
        event->lack = "it is an event of another kind of processor";
        event->lack_status = COUNTER_NOT_SUPPORTED;
    }
    return found;
}

/* Visit an event once for each of its unit masks, or else once by itself. */
static void visit_event(const struct pfm *pfm, int index, name_visitor visit,
                        void *context)
{
    pfm_event_info_t info = {.size = sizeof(info)};
    char name[EVENT_NAME_BYTES];
    bool masked = false;

    if (pfm->get_event_info(index, PFM_OS_NONE, &info) != PFM_SUCCESS)
        return;
    for (int i = 0; i < info.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof(mask)};

        if (pfm->get_event_attr_info(index, i, PFM_OS_NONE, &mask) !=
                PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        snprintf(name, sizeof(name), "%s:%s", info.name, mask.name);
        visit(name, mask.desc, context);
        masked = true;
    }
    if (!masked)
        visit(info.name, info.desc, context);
}

static void pfm_each(name_visitor visit, void *context)
{
    struct pfm pfm;

    if (!pfm_load(&pfm, false))
        return;
    for (int model = PFM_PMU_NONE; model < PFM_PMU_MAX; model++) {
        pfm_pmu_info_t pmu = {.size = sizeof(pmu)};

        if (pfm.get_pmu_info(model, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type != PFM_PMU_TYPE_CORE)
            continue;
        for (int i = pmu.first_event; i >= 0; i = pfm.get_event_next(i))
            visit_event(&pfm, i, visit, context);
    }
    pfm_unload(&pfm);
}
#else
bool pfm_available(void)
{
    return false;
}

static bool pfm_find(const char *name, struct event *event)
{
    (void)name;
    (void)event;
    return false;
}

static void pfm_each(name_visitor visit, void *context)
{
    (void)visit;
    (void)context;
}
#endif

const struct catalogue catalogue_pfm = {
    .title = "This processor's events, from libpfm4",
    .find = pfm_find,
    .each = pfm_each,
};
