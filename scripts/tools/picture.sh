#!/usr/bin/env bash
# Usage: picture.sh REPORT-FLAG...
# Draws the top of a report as docs/report.png: of the shipped results, unless --db names others.
set -euo pipefail
# shellcheck source=scripts/tools/fetch.sh
. "$(dirname "$0")/fetch.sh"

for tool in chromium-headless-shell pngquant; do
    have "$tool" || die "$tool is missing: run 'sudo apt-get install $tool'"
done
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

build/autotune report --db "$scratch/none.sqlite" "$@" -o - >"$scratch/report.html"
grep -q '<details' "$scratch/report.html" || die "no winner matches '$*': give REPORT other flags"
chromium-headless-shell --no-sandbox --disable-background-networking --hide-scrollbars \
    --window-size=1200,1530 --screenshot="$scratch/full.png" "file://$scratch/report.html" \
    2>"$scratch/log" || die "Chromium failed: $(tail -n 1 "$scratch/log")"
pngquant --force --strip --nofs --output docs/report.png 128 "$scratch/full.png"
say "Wrote docs/report.png"
