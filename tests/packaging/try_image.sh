#!/usr/bin/env bash
# Usage: try_image.sh ARCHIVE
#
# Runs the image's own entry point and health check. Needs root.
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
  [[ -z $root ]] || umount --recursive "$root"
  rm -rf --one-file-system "$store"
}
trap clean_up EXIT

fail() {
  echo "FAILED: $*" >&2
  cat "$store/log" >&2
  exit 1
}

start_server() {
  "${inside[@]}" "${entry_point[@]}" "$@" &>"$store/log" &
  server=$!
  for _ in {1..30}; do
    "${inside[@]}" "${health_check[@]}" &>/dev/null && return
    sleep 0.5
  done
  fail "the health check never passed"
}

stop_server() {
  local stopping=$server
  server=
  kill -TERM "$stopping"
  wait "$stopping"
}

mkdir -m 755 "$store/maps"
touch "$store/log"
container=$("${buildah[@]}" from --quiet "docker-archive:$archive")
config=$("${buildah[@]}" inspect "$container" | jq .Docker.config)
mapfile -t entry_point < <(jq -r '.Entrypoint[]' <<<"$config")
mapfile -t environment < <(jq -r '.Env[]' <<<"$config")
mapfile -t health_check < <(jq -r '.Healthcheck.Test[1:][]' <<<"$config")

# The archive holds the layers uncompressed.
megabytes=$(($(stat -c %s "$archive") / 1000000))
((megabytes < most_megabytes)) || fail "the image takes $megabytes MB"
echo "ok: $megabytes MB"

user=$("${buildah[@]}" run --network=host "$container" -- id -u)
((user != 0)) || fail "it runs as root"

# `buildah run` needs to write to the root, so the rest uses chroot.
folder=$("${buildah[@]}" mount "$container")
mount --bind -o ro "$folder" "$folder"
root=$folder
mount --bind -o ro "$store/maps" "$root/maps"
mount -t proc proc "$root/proc"
inside=(env -i "${environment[@]}" PATH=/usr/sbin:/usr/bin chroot --userspec="$user:$user" "$root")
[[ $("${inside[@]}" touch /tmp/file 2>&1) == *Read-only* ]] || fail "the root is not read-only"
echo "ok: user $user, read-only root"

[[ $("${inside[@]}" timeout 10 "${entry_point[@]}" 2>&1) == *--allow_anonymous* ]] ||
  fail "it starts with no client authentication"
! "${inside[@]}" "${health_check[@]}" &>/dev/null || fail "the health check passes with no server"
echo "ok: refuses to start unprotected, and is then unhealthy"

start_server --allow_anonymous
[[ $("${inside[@]}" hullcast trace --map=arena --start=0,0,100 --velocity=0,0,0 --duration=2 --json) == *OUTCOME_HIT* ]] ||
  fail "no answer on the built-in arena"
stop_server || fail "SIGTERM gave no clean exit"
echo "ok: healthy, answers on a built-in map, and exits with 0 on SIGTERM"

install -m 644 /dev/stdin "$store/maps/room.wkt" <<<'LINESTRING (0 0, 10 0)'
# A child process reads DAE, with a shared library that no other format needs.
install -m 644 /dev/stdin "$store/maps/floor.dae" <<'EOF'
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
  <library_geometries><geometry id="g"><mesh>
    <source id="p">
      <float_array id="a" count="9">-9 0 -9 9 0 -9 0 0 9</float_array>
      <technique_common><accessor source="#a" count="3" stride="3">
        <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
      </accessor></technique_common>
    </source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
  </mesh></geometry></library_geometries>
  <library_visual_scenes><visual_scene id="s">
    <node id="n"><instance_geometry url="#g"/></node>
  </visual_scene></library_visual_scenes>
  <scene><instance_visual_scene url="#s"/></scene>
</COLLADA>
EOF
start_server --allow_anonymous /maps
[[ $("${inside[@]}" hullcast maps) == *room:* ]] || fail "the volume's map is not served"
[[ $("${inside[@]}" hullcast trace --map=floor --start=0,2,0 --velocity=0,0,0 --duration=2) == hit* ]] ||
  fail "no answer on the volume's DAE"
echo "ok: serves the maps of its volume"
