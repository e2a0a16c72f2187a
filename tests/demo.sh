#!/usr/bin/env bash
# Starts a server on the built-in maps, asks it one of each query, and stops it.
# Usage: demo.sh BINARY_FOLDER
set -euo pipefail
bin=$1

coproc server { exec "$bin/hullcast-server" --listen=127.0.0.1:0; }
server_id=$!
trap 'kill "$server_id"; wait "$server_id"' EXIT
read -r _ _ address <&"${server[0]}"

# Usage: ask RPC QUESTION COMMAND [FLAG...]
ask() {
  printf '\n%s: %s\n' "$1" "$2"
  shift 2
  printf '$ hullcast %s\n' "$*"
  "$bin/hullcast" --server="$address" "$@"
}

ask ListMaps "which maps are loaded?" maps
ask ParabolicTrace "where does a dragoon's pounce land?" \
  trace --map=arena --preset=dragoon --start=0,0,24 --velocity=500,0,550 --duration=2
ask AimArc "how must it pounce to reach the ledge?" \
  aim --map=arena --preset=dragoon --start=0,0,24 --target=500,0,128 --speed=750
ask BezierTrace "how near to the walls does a drone come on its way there?" \
  sweep --map=arena --capsule=0,0,0,0,0,0,12 --distance --curve=0,0,90,250,90,90,300,0,170,500,0,180
ask BezierCheck "does a robot of radius 1.5 fit along this curve?" \
  check --map=warehouse --curve=12,2,12,8,20,6,20,14 --clearance=1.5
ask TargetScan "can one soldier see another behind a wall?" \
  scan --map=village --from=5,13,0 --to=5,8,0 --exposure
