#!/usr/bin/env bash
# Usage: update.sh FILE COMMAND...
# Saves the command's output as FILE, unless FILE already holds it: make then rebuilds nothing.
set -euo pipefail

file=$1
shift
mkdir -p "$(dirname "$file")"
trap 'rm -f "$file.$$"' EXIT
"$@" >"$file.$$"
cmp -s "$file.$$" "$file" || mv "$file.$$" "$file"
