/* commands.c - every command. */
#include "common/options/table.h"

#define GATE_STATUS                                                            \
    "0; 1 if a --fail-if held; 2 for bad usage or unreadable input."

const struct command_row command_rows[COMMAND_COUNT] = {
    [COMMAND_RECORD] =
        {
            .name = "",
            .operands = "[--] PROGRAM [ARGUMENT...]",
            .help = "profile a program, inside the launcher's command line",
            .description =
                "Put it between the launcher and the program, as in 'srun -n "
                "64 " HPCPROF_COMMAND
                " ./app'. It counts, samples stacks and times MPI in every "
                "rank. When the job ends, one summary on standard error says "
                "how much was wasted, by which ranks and in which function, "
                "and the result is kept in the directory "
                "hpcprof-PROGRAM-LAUNCHID. A flag wins over its variable. "
                "HPCPROF_DISABLE=1 just executes the program.",
            .status = "That of the program. Before the program starts: 125 for "
                      "bad usage, 126 if it cannot be executed, and 127 if it "
                      "is not found.",
        },
    [COMMAND_REPORT] =
        {
            .name = "report",
            .operands = "[DIR...]",
            .help = "show a result, or the newest in a folder of results",
            .description =
                "Reads the result of a finished, running or killed job, by "
                "default the newest in the current directory. Several results "
                "give a table of steps. It needs neither the program nor the "
                "machine that it ran on.",
            .status = GATE_STATUS,
        },
    [COMMAND_DIFF] =
        {
            .name = "diff",
            .operands = "DIR_A DIR_B",
            .help = "show what changed between two results",
            .description =
                "Compares functions, MPI call sites and efficiencies, and "
                "marks changes that lie within the noise. With different "
                "numbers of ranks it shows what fails to scale.",
            .status = GATE_STATUS,
        },
    [COMMAND_MERGE] =
        {
            .name = "merge",
            .operands = "DIR...",
            .help = "fold whatever pieces a job left into one result",
            .description =
                "Folds the nodes' journals into profile.hpcprof and writes the "
                "reports beside it. Under a launcher that has PMIx, it first "
                "gathers the journals from nodes that share no directory.",
            .status = "0, or 2 for bad usage or unreadable input.",
        },
    [COMMAND_LIST] =
        {
            .name = "list",
            .operands = "",
            .help = "list the events and plugins that you have on this node",
            .description = "Shows the names that --event takes here, and the "
                           "plugins that were found. Run it on a compute node: "
                           "a login node may differ.",
            .status = "0, or 2 for bad usage.",
        },
    [COMMAND_DOCTOR] =
        {
            .name = "doctor",
            .operands = "",
            .help = "say what works here, what does not, and the fix for each",
            .description = "Tries each way of measuring as the present user. "
                           "Run it on a compute node: a login node may differ.",
            .status = "0; 1 if no report could be given here; 2 for bad usage.",
        },
};
