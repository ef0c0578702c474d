#!/usr/bin/env bash
# regenerate.sh PROGRAM FOLDER: makes each export in the folder again, with the command that its
# opening comment gives, from the shipped results alone.
set -euo pipefail
shopt -s nullglob

program=$1
empty=$(mktemp -d)
trap 'rm -rf "$empty"' EXIT

for source in "$2"/*.cu; do
    flags=$(sed -n '/^\/\/ Made by /{s/.* autotune export //p;q}' "$source")
    outputs=(-o "$source")
    if [[ -e ${source%.cu}.h ]]; then
        outputs+=(--header "${source%.cu}.h")
    fi
    # xargs undoes the quoting, and unlike a shell does nothing more.
    if ! xargs "$program" export --db "$empty/results.sqlite" "${outputs[@]}" <<<"$flags" 2>"$empty/log"; then
        echo "error: cannot make $source again: $(cat "$empty/log")" >&2
        exit 1
    fi
done
