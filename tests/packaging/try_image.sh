#!/usr/bin/env bash
# Usage: try_image.sh ARCHIVE
#
# Runs the image's own entry point and health check, as root, with buildah.
set -euo pipefail

# The image listens on every address, so it gets a network with only loopback.
if [[ ${1:-} != --isolated ]]; then
  exec unshare --net --mount "$0" --isolated "$@"
fi
archive=$2
ip link set lo up

readonly most_megabytes=150
store=$(mktemp -d -p /var/tmp hullcast-image-XXXXXX)
export BUILDAH_ISOLATION=chroot
buildah=(buildah --storage-driver=vfs --root="$store/root" --runroot="$store/run")
server=
root=

clean_up() {
  [[ -z $server ]] || stop_server || true
  [[ -z $root ]] || umount "$root"
  rm -rf --one-file-system "$store"
}
trap clean_up EXIT

fail() {
  echo "FAILED: $*" >&2
  cat "$store/log" >&2
  exit 1
}

inside() {
  "${buildah[@]}" run --network=host --cap-drop=ALL --volume="$store/maps:/maps:ro" "$container" -- "$@"
}

start_server() {
  # shellcheck disable=SC2016 # The inner shell says its id, then becomes the server.
  inside sh -c 'echo $$; exec "$@"' sh "${entry_point[@]}" "$@" >"$store/log" 2>&1 &
  server=$!
  for _ in {1..30}; do
    inside "${health_check[@]}" &>/dev/null && return
  done
  fail "the health check never passed"
}

stop_server() {
  local job=$server
  server=
  kill -TERM "$(grep -m1 -xE '[0-9]+' "$store/log")"
  wait "$job"
}

mkdir -m 755 "$store/maps"
touch "$store/log"
container=$("${buildah[@]}" from --quiet "docker-archive:$archive")
config=$("${buildah[@]}" inspect "$container" | jq .Docker.config)
mapfile -t entry_point < <(jq -r '.Entrypoint[]' <<<"$config")
mapfile -t health_check < <(jq -r '.Healthcheck.Test[1:][]' <<<"$config")

# The archive holds the layers uncompressed.
megabytes=$(($(stat -c %s "$archive") / 1000000))
((megabytes < most_megabytes)) || fail "the image takes $megabytes MB"
echo "ok: $megabytes MB"

[[ $(inside id -u) != 0 ]] || fail "it runs as root"
root=$("${buildah[@]}" mount "$container")
mount --bind -o ro "$root" "$root"
[[ $(inside touch /tmp/file 2>&1) == *Read-only* ]] || fail "the root is not read-only"
echo "ok: user $(inside id -u), read-only root"

[[ $(inside timeout 10 "${entry_point[@]}" 2>&1) == *--allow_anonymous* ]] ||
  fail "it starts with no client authentication"
! inside "${health_check[@]}" &>/dev/null || fail "the health check passes with no server"
echo "ok: refuses to start unprotected, and is then unhealthy"

start_server --allow_anonymous
[[ $(inside hullcast trace --map=arena --start=0,0,100 --velocity=0,0,0 --duration=2 --json) == *OUTCOME_HIT* ]] ||
  fail "no answer on the built-in arena"
stop_server || fail "SIGTERM gave no clean exit"
echo "ok: healthy, answers on a built-in map, and exits with 0 on SIGTERM"

install -m 644 /dev/stdin "$store/maps/room.wkt" <<<'LINESTRING (0 0, 10 0)'
start_server --allow_anonymous /maps
[[ $(inside hullcast maps) == room:* ]] || fail "the volume's map is not served"
echo "ok: serves the maps of its volume"
