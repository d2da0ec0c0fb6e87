/* lifecycle.c - the plugin's start, pauses and end, and its descriptor. */
#include "plugins/mpi/abi/hooks.h"

static bool start(const struct mpi_host *host, enum call_id id)
{
    int level = MPI_THREAD_MULTIPLE;
    int rank = 0;
    int size = 0;
    struct call call;

    if (!library_open(host) || library.Comm_rank(library.world, &rank) ||
        library.Comm_size(library.world, &size) ||
        library.Query_thread(&level) ||
        !recorder_start(host, rank, size, level == MPI_THREAD_MULTIPLE) ||
        !comms_start())
        return false;
    /* The first step of work follows this site. */
    if (call_enter(&call, id)) {
        if (!recorder.counting)
            call_count_alone(&call);
        call.end = call.start;
        call_leave(&call);
    }
    return true;
}

void finalize_begin(struct wrapped *self)
{
    call_count_alone(&self->call);
    recorder_close_window();
    recorder.active = false;
    requests_stop();
    comms_stop();
}

void finalize_end(struct wrapped *self)
{
    (void)self;
    recorder.section->state = SECTION_FINALIZED;
}

/* The standard leaves levels other than 0 and 1 to each tool. */
void pcontrol_end(struct wrapped *self, int level)
{
    self->call.verdict = VERDICT_LOCAL;
    if (level == 0 || level == 1)
        recorder_pause(level == 0);
}

/* The call is never left, so it stays the open one. */
static void record_abort(int code)
{
    struct mpi_section *section = recorder.section;
    struct call call;

    if (call_enter(&call, CALL_Abort)) {
        call_count_alone(&call);
        section->abort_site = call.site->id;
        recorder_unlock();
    }
    section->abort_code = code;
    section->aborted = true;
}

EXPORT const struct mpi_plugin hpcprof_mpi_plugin = {
    .abi = MPI_PLUGIN_ABI,
    .calls = CALL_COUNT,
    .section_bytes = sizeof(struct mpi_section),
    .wrappers = wrappers,
    .accepts = library_is_ours,
    .start = start,
    .abort = record_abort,
};
