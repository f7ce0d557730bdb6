"""Stand-ins for Slurm's commands. This sbatch runs the array's tasks at once, one after another."""

from corpus import write_lines

SLURM = {
    "sbatch": r"""
        script="${@: -1}"
        cp "$script" "$(dirname "$0")/submitted"
        for task in $(seq 0 "$(sed -n 's/^#SBATCH --array=0-//p' "$script")"); do
            [ -z "$LOSE_TASKS" ] && SLURM_ARRAY_TASK_ID=$task SLURM_NODELIST=node bash "$script" >&2
        done
        echo Submitted batch job 7
    """,
    "scontrol": "echo node",
    "squeue": "true",
    "scancel": "true",
}


def write_slurm(folder):
    for name, script in SLURM.items():
        write_lines(folder / name, ["#!/bin/bash", script]).chmod(0o755)
