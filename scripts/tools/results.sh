#!/usr/bin/env bash
# results.sh PROGRAM SWEEP.csv FOLDER: rewrites the tables between the marks in FOLDER/performance.md,
# from the H100's shipped winners alone and from that sweep, and draws the sweep as FOLDER/sweep.svg.
set -euo pipefail

tools=$(dirname "$0")
program=$1
sweep=$2
folder=$3
page=$folder/performance.md
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Puts the file $scratch/NAME between the page's two marks of that name.
fill() {
    {
        sed "/^<!-- $1 -->\$/q" "$page"
        cat "$scratch/$1"
        sed -n "/^<!-- end of $1 -->\$/,\$p" "$page"
    } >"$scratch/page"
    cp "$scratch/page" "$page"
}

rows="SELECT printf('| \`%s\` | %s | %s | %.1f | %.0f%% | %s | %.1f | %.2f |', substr(problem, 6), data, family,
                    time_us, 100 * floor_us / time_us, baseline, baseline_us, speedup) AS line
      FROM winners WHERE device LIKE '%H100%' ORDER BY op, dtype, math, m, n, d, k"

{
    echo '| Problem | Data | Family | us | Of floor | Fastest baseline | us | Speed-up |'
    echo '|---|---|---|--:|--:|---|--:|--:|'
    "$program" query --db "$scratch/empty.sqlite" --format csv --sql "$rows" | tail -n +2 | tr -d '"\r'
} >"$scratch/results"
"$tools/tool.sh" python3 "$tools/plot_sweep.py" "$sweep" "$folder/sweep.svg" >"$scratch/sweep"
fill results
fill sweep
