#!/usr/bin/env bash
# results.sh PROGRAM PAGE: rewrites the table between the page's two `results` marks, from the
# shipped winners alone.
set -euo pipefail

program=$1
page=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

rows="SELECT printf('| \`%s\` | %s | %s | %.1f | %.0f%% | %s | %.1f | %.2f |', substr(problem, 6), data, family,
                    time_us, 100 * floor_us / time_us, baseline, baseline_us, speedup) AS line
      FROM winners ORDER BY op, dtype, math, m, n, d, k"

{
    sed '/^<!-- results -->$/q' "$page"
    echo '| Problem | Data | Family | us | Of floor | Fastest baseline | us | Speed-up |'
    echo '|---|---|---|--:|--:|---|--:|--:|'
    "$program" query --db "$scratch/empty.sqlite" --format csv --sql "$rows" | tail -n +2 | tr -d '"\r'
    sed -n '/^<!-- end of results -->$/,$p' "$page"
} >"$scratch/page"
cp "$scratch/page" "$page"
