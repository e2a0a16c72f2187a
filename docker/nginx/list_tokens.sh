#!/usr/bin/env bash
# Usage: list_tokens.sh < TOKEN_FILE > tokens.conf
#
# Writes a token file as entries of the map in hullcast.conf.
set -euo pipefail
export LC_ALL=C
grep -o '[!-~]\+' | sort -fu | sed 's/["\\]/\\&/g; s/.*/"Bearer &" 0;/'
