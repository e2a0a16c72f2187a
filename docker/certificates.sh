#!/usr/bin/env bash
# Keeps a private certificate authority in ./secrets. See docs/networks.md.
set -euo pipefail

usage() {
  cat >&2 <<'END'
Usage: certificates.sh COMMAND

  root ROOT           Make a root that lasts ten years
  issue ROOT NAME...  Sign secrets/NAME/tls.crt for the host NAME, for 90 days
  trust ROOT...       Put these roots, and no others, in every secrets/NAME/ca.crt
END
  exit 2
}

fail() {
  echo "certificates.sh: $*" >&2
  exit 1
}

new_key() { openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$1"; }

require_root() { [[ -f $1.root.crt ]] || fail "there is no root $1 in $PWD"; }

make_root() {
  [[ ! -e $1.root.key ]] || fail "the root $1 exists already"
  new_key "$1.root.key"
  openssl req -x509 -days 3650 -key "$1.root.key" -subj "/CN=Hullcast root $1" \
    -addext keyUsage=critical,keyCertSign -out "$1.root.crt"
}

# A renewal keeps the key and renames the certificate into place, so a program
# that reads the pair at any moment finds one that matches.
issue() {
  local root=$1 name
  shift
  require_root "$root"
  for name in "$@"; do
    mkdir -p "$name"
    [[ -f $name/tls.key ]] || new_key "$name/tls.key"
    # For the container's user. The mode of ./secrets keeps others out.
    chmod 644 "$name/tls.key"
    # A server's probes show its certificate as clients.
    openssl req -x509 -days 90 -key "$name/tls.key" -subj "/CN=$name" \
      -CA "$root.root.crt" -CAkey "$root.root.key" \
      -addext basicConstraints=critical,CA:FALSE \
      -addext extendedKeyUsage=serverAuth,clientAuth \
      -addext "subjectAltName=DNS:$name" -out next
    mv next "$name/tls.crt"
    [[ -f $name/ca.crt ]] || cp trusted.crt "$name/ca.crt"
  done
}

trust() {
  local root file
  for root in "$@"; do require_root "$root"; done
  cat "${@/%/.root.crt}" >trusted.crt
  for file in */ca.crt; do
    cp trusted.crt next
    mv next "$file"
  done
}

(($# >= 2)) || usage
command=$1
shift
for name in "$@"; do
  [[ $name =~ ^[[:alnum:]][[:alnum:].-]*$ ]] ||
    fail "\"$name\" is not a name of letters, digits, dots and hyphens"
done

umask 022
shopt -s nullglob
install -d -m 700 secrets
cd secrets
echo '*' >.gitignore

case $command in
  root)
    (($# == 1)) || usage
    make_root "$1"
    [[ -f trusted.crt ]] || trust "$1"
    ;;
  issue)
    (($# >= 2)) || usage
    issue "$@"
    ;;
  trust) trust "$@" ;;
  *) usage ;;
esac
