#!/usr/bin/env bash
# Usage: in_root.sh [--share FOLDER]... ROOT COMMAND...
#
# Runs a command in a folder that docker/make_root.sh made, with this machine's
# network. Each shared folder appears at its own path, read-only. The mounts end
# with the command. Needs root.
set -euo pipefail

if [[ $1 != --unshared ]]; then
  exec unshare --mount "$0" --unshared "$@"
fi
shift
shared=()
while [[ $1 == --share ]]; do
  shared+=("$2")
  shift 2
done
root=$1
shift

for folder in /dev /proc /sys; do
  mount --rbind "$folder" "$root$folder"
done
# The last is for a proxy whose certificate this machine was told to trust.
for folder in "${shared[@]}" /usr/local/share/ca-certificates; do
  [[ ! -d $folder ]] || mount --bind --read-only --mkdir "$folder" "$root$folder"
done
cp /etc/hosts /etc/resolv.conf "$root/etc"
exec chroot "$root" env -u XDG_CACHE_HOME -u TMPDIR HOME=/root LC_ALL=C.UTF-8 \
  PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$@"
