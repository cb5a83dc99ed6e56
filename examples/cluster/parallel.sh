#!/bin/bash
# Tunes in shards with GNU parallel, one at a time on each device, then merges them and settles the
# winner on the first.
#
#     parallel.sh DEVICES SHARDS STORE SPEC [options of cltuner tune]
#
# Devices 0 to DEVICES - 1 must be of one model. Running it again resumes.
set -euo pipefail

if [ "${1-}" = --shard-job ]; then
    slot=$2 index=$3 shards=$4 store=$5
    # 3 says that this shard has no variant that works. Another may.
    cltuner tune "${@:6}" --device $((slot - 1)) --shard "$index/$shards" \
        --records "$store.shards/$index" || [ $? = 3 ]
    exit
fi

devices=${1:?the number of devices} shards=${2:?the number of shards}
store=${3:?the store} spec=${4:?the spec}
mkdir -p "$store.shards"
seq 0 $((shards - 1)) |
    parallel --quote --jobs "$devices" bash "$0" --shard-job '{%}' '{}' "$shards" "$store" "$spec" "${@:5}" >&2 ||
    echo "Some shards failed. The last run does what they left undone." >&2
clrecords merge "$store" "$store.shards"/*/ >&2
cltuner tune "$spec" "${@:5}" --records "$store"
