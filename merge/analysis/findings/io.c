/* io.c - time spent reading and writing files. */
#include <math.h>

#include "merge/analysis/findings/burden.h"
#include "merge/analysis/findings/detectors.h"

#define SMALL_REQUEST_BYTES 16384

static double io_s(const struct facts *facts)
{
    return fmin(facts->io_s / facts->busy_threads, facts->row->wall_s);
}

static double weigh_io(const struct rank *rank, const struct sample *sample,
                       const void *context)
{
    (void)rank;
    return sample_is_io(context, sample);
}

static uint32_t locate_io(struct inquiry *inquiry, const struct ranklist *ranks)
{
    struct ranklist few = {0};
    struct weighing weighing = {0};

    pick_few(inquiry, ranks, &few);
    weighing_add_ranks(inquiry, &weighing, &few, weigh_io, inquiry->frames);
    ranklist_clear(&few);
    return weighing_explain(inquiry, &weighing).cause.path;
}

static void file_io(struct inquiry *inquiry, const struct burden *io)
{
    const struct facts *worst = io->worst;
    double request_bytes = worst->io_bytes / worst->io_calls;
    uint32_t path = locate_io(inquiry, &io->ranks);
    struct job_finding *finding =
        finding_open(inquiry, "io", &io->ranks, io->sum);

    finding_text(
        inquiry, finding, "%s spend%s %s of the time reading and writing%s%s.",
        say_ranks(&io->ranks).text, agree(&io->ranks, "s", ""),
        say_percent(io->mean / inquiry->window_s).text,
        path ? ", above all" : "", say_in_function(inquiry, path).text);
    finding_locate(inquiry, finding, path);
    if (path)
        finding_evidence(inquiry, finding, "Where", "%s",
                         say_stack(inquiry, path, 1).text);
    if (worst->io_calls > 0 && worst->io_bytes >= 0)
        finding_evidence(inquiry, finding, "Size",
                         "rank %u moved %s, %s per system call (pipes too)",
                         worst->rank, say_bytes(worst->io_bytes).text,
                         say_bytes(request_bytes).text);
    finding_advice(inquiry, finding, "%s",
                   request_bytes < SMALL_REQUEST_BYTES
                       ? "Read and write in larger pieces, and flush less "
                         "often."
                       : "Move less data, or use a faster file system.");
}

static void file_mpi_io(struct inquiry *inquiry, double cost_s)
{
    ARRAY_EACH (site, &inquiry->job->sites) {
        struct job_finding *finding;

        if (!site_is_file_io(site))
            continue;
        finding = finding_open(inquiry, "io", NULL, cost_s);
        finding_text(inquiry, finding,
                     "MPI-IO takes %s of the job, above all in %s.",
                     say_percent(cost_s / inquiry->budget_s).text, site->call);
        finding_locate_site(inquiry, finding, site);
        finding_evidence(inquiry, finding, "Where", "%s",
                         say_site(inquiry->job, site).text);
        finding_advice(inquiry, finding,
                       "Use few, large, collective calls, and check the "
                       "file's striping.");
        return;
    }
}

void find_io(struct inquiry *inquiry, const struct losses *losses)
{
    struct burden io = burden_weigh(inquiry, io_s);

    /* A handful of samples can fall anywhere. */
    if (io.worst && inquiry_matters(inquiry, io.sum) &&
        io.sum >= 5 * io.worst->period_s)
        file_io(inquiry, &io);
    if (inquiry_matters(inquiry, losses->file_s))
        file_mpi_io(inquiry, losses->file_s);
    ranklist_clear(&io.ranks);
}
