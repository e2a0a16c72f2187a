#!/usr/bin/env bash
# Runs each fuzz target in turn, and fails if any finds a fault.
# Usage: run.sh BUILD_FOLDER [SECONDS] [TARGET...]
set -euo pipefail

readonly all_targets=(
  bsp package obj gltf glb stl ply dae fbx tri awpy octomap map_file
  wkt geojson moving_ai ros battle request wire
)

build=$1
shift
seconds=60
if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  seconds=$1
  shift
fi
(($# > 0)) || set -- "${all_targets[@]}"
for target; do
  if [[ " ${all_targets[*]} " != *" $target "* ]]; then
    echo "No fuzz target is named $target. They are: ${all_targets[*]}" >&2
    exit 2
  fi
done

# A fuzzer that crashes cannot remove its own files. They are kept in memory,
# since writing them to a disk takes far longer than reading them does.
scratch=$(mktemp -d -p /dev/shm)
trap 'rm -r "$scratch"' EXIT

status=0
for target; do
  program=map_fuzzer
  [[ $target != request && $target != wire ]] || program=${target}_fuzzer
  folder=$build/runs/$target
  mkdir -p "$folder/corpus"
  if TMPDIR=$scratch HULLCAST_FUZZ_TARGET=$target HULLCAST_FUZZ_SEEDS=$folder/corpus \
    UBSAN_OPTIONS=print_stacktrace=1 "$build/bin/$program" "$folder/corpus" \
    -max_total_time="$seconds" -timeout=30 -max_len=4096 -malloc_limit_mb=512 \
    -artifact_prefix="$folder/" 2>"$folder/log"; then
    echo "$target: $(grep DONE "$folder/log")"
  else
    tail -n 40 "$folder/log"
    echo "$target: FAILED, see $folder/log"
    status=1
  fi
done
exit "$status"
