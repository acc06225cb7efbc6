#!/usr/bin/env bash
# Runs a program as one rank per task. Options given to sbatch override those below:
#   ORIEL_HOME=/opt/oriel sbatch --nodes=8 oriel.sbatch App.java ARG...
# Without ORIEL_HOME, oriel must be on PATH. Every node must see Oriel, the JDK and the program.
#SBATCH --job-name=oriel
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=2
#SBATCH --time=00:30:00
set -euo pipefail

# Two cores per task let a rank's progress, JIT and GC threads run beside the program.
# Tasks keep the node's memlock limit, which RDMA needs high, and not the login host's.
exec srun --mpi=pmi2 --cpus-per-task="$SLURM_CPUS_PER_TASK" --propagate=NONE \
  "${ORIEL_HOME:+$ORIEL_HOME/bin/}oriel" exec "$@"
