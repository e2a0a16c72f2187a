#!/usr/bin/env bash
# Usage: build_image.sh ARCHIVE
#
# Builds docker/Dockerfile into an archive that `docker load` reads, as root,
# with neither a container engine nor a registry. The base image is made from
# Debian's packages, the way debian:bookworm-slim is.
set -euo pipefail
archive=$(realpath "$1")
cd "$(dirname "$0")/.."

store=$(mktemp -d -p /var/tmp hullcast-image-XXXXXX)
trap 'rm -rf --one-file-system "$store"' EXIT
export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker
buildah=(buildah --storage-driver=vfs --root="$store/root" --runroot="$store/run")

docker/make_root.sh bookworm "$store/base.tar"
base=$("${buildah[@]}" from scratch)
"${buildah[@]}" add --quiet "$base" "$store/base.tar" /
"${buildah[@]}" config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$base"
"${buildah[@]}" commit --quiet --rm "$base" docker.io/library/debian:bookworm-slim

"${buildah[@]}" bud --pull-never --file=docker/Dockerfile \
  --ignorefile=docker/Dockerfile.dockerignore --tag=hullcast .
rm -f "$archive"
"${buildah[@]}" push --quiet hullcast "docker-archive:$archive:docker.io/library/hullcast:latest"
