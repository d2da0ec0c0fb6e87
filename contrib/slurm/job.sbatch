#!/bin/bash
# A batch job that is profiled, whatever becomes of it:
#
#   sbatch job.sbatch ./app ARGUMENTS
#
# Each step leaves a result in profiles/JOBID. Options given to sbatch override
# the lines below.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --time=00:30:00

export HPCPROF_OUTPUT=${HPCPROF_OUTPUT:-$SLURM_SUBMIT_DIR/profiles/$SLURM_JOB_ID}

# Set SLURM_MPI_TYPE to the one that your MPI needs, if that is not the default.
srun hpcprof "$@"
