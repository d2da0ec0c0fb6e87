/* measure.c - the single figures by which jobs are compared and gated. */
#include "merge/analysis/diff/measure.h"

const struct measure_name measure_names[MEASURE_COUNT] = {
    [MEASURE_WALL] = {"wall", "s", "wall time"},
    [MEASURE_PARALLEL] = {"parallel", "share", "parallel efficiency"},
    [MEASURE_LOAD_BALANCE] = {"load_balance", "share", "load balance"},
    [MEASURE_COMMUNICATION] = {"communication", "share",
                               "communication efficiency"},
    [MEASURE_SERIALISATION] = {"serialisation", "share",
                               "serialisation efficiency"},
    [MEASURE_TRANSFER] = {"transfer", "share", "transfer efficiency"},
    [MEASURE_USEFUL] = {"useful", "s", "useful time per rank"},
    [MEASURE_MPI] = {"mpi", "s", "MPI time per rank"},
    [MEASURE_WAIT] = {"wait", "s", "waiting per rank"},
    [MEASURE_CPU] = {"cpu", "s", "CPU time per rank"},
    [MEASURE_MEMORY] = {"memory", "bytes", "peak memory of a rank"},
    [MEASURE_FINDINGS] = {"findings", "count", "findings"},
    [MEASURE_MISSING] = {"missing", "count", "missing ranks"},
};

double measure_of(const struct job *job, enum measure measure)
{
    const double values[MEASURE_COUNT] = {
        [MEASURE_WALL] = job->wall_s,
        [MEASURE_PARALLEL] = job->efficiency.parallel,
        [MEASURE_LOAD_BALANCE] = job->efficiency.load_balance,
        [MEASURE_COMMUNICATION] = job->efficiency.communication,
        [MEASURE_SERIALISATION] = job->efficiency.serialisation,
        [MEASURE_TRANSFER] = job->efficiency.transfer,
        [MEASURE_USEFUL] = job->over_ranks.useful_s.mean,
        [MEASURE_MPI] = job->over_ranks.mpi_s.mean,
        [MEASURE_WAIT] = job->over_ranks.wait_s.mean,
        [MEASURE_CPU] = job->over_ranks.cpu_s.mean,
        [MEASURE_MEMORY] = job->over_ranks.peak_rss_bytes.max,
        [MEASURE_FINDINGS] = (double)job->findings.count,
        [MEASURE_MISSING] = (double)ranklist_count(&job->missing),
    };

    return values[measure];
}
