#!/bin/bash
# Tunes in shards as a Slurm job array; a last job merges them and settles the winner.
#
#     SBATCH_GRES=gpu:1 slurm-array.sh SHARDS STORE SPEC [options of cltuner tune]
#
# Run it in a folder that the nodes share. sbatch reads the resources of each job from SBATCH_*
# variables, or from the #SBATCH lines below. Prints the last job's number. Running it again resumes.
#SBATCH --job-name=cltuner
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
set -euo pipefail

case ${1-} in
--shard-job)
    shards=$2 store=$3 index=$SLURM_ARRAY_TASK_ID
    # 3 says that this shard has no variant that works. Another may.
    cltuner tune "${@:4}" --shard "$index/$shards" --records "$store.shards/$index" || [ $? = 3 ]
    ;;
--final-job)
    store=$2
    clrecords merge "$store" "$store.shards"/*/
    cltuner tune "${@:3}" --records "$store"
    ;;
*)
    shards=${1:?the number of shards} store=${2:?the store} spec=${3:?the spec}
    mkdir -p "$store.shards"
    array=$(sbatch --parsable --array="0-$((shards - 1))" --output="$store.shards/%a.log" \
        "$0" --shard-job "$shards" "$store" "$spec" "${@:4}")
    # afterany: what a failed shard has left undone, the last job does.
    sbatch --parsable --dependency="afterany:${array%%;*}" --output="$store.log" \
        "$0" --final-job "$store" "$spec" "${@:4}"
    ;;
esac
