#!/usr/bin/env bash
# Usage: make_root.sh SUITE TARGET [MMDEBSTRAP_OPTION...]
#
# Makes a bare Debian from its packages, the way the debian:SUITE-slim images
# are made. TARGET is a folder or a .tar file. Needs root.
set -euo pipefail

options=(
  --quiet --variant=minbase
  --dpkgopt='path-exclude=/usr/share/'{doc,info,locale,man}'/*'
  --dpkgopt='path-include=/usr/share/doc/*/copyright'
)
# Without the hook, merging /usr would pull in 50 MB of Perl.
[[ $1 != bookworm ]] || options+=(--hook-dir=/usr/share/mmdebstrap/hooks/merged-usr)
exec mmdebstrap "${options[@]}" "${@:3}" "$1" "$2"
