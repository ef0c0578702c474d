#!/usr/bin/env bash
# Prints the C source behind tuner/core/embedded.h, for the tree in the current folder. The
# assembler reads the files' bytes; the source names each file's hash, so it changes when they do.
set -euo pipefail
export LC_ALL=C

# Editors' hidden files and backups stay out.
embedded_paths() {
    find . \( -name '.?*' -o -name '*~' -o -path ./build \) -prune -o -type f \
        \( -path './scripts/*.lua' -o -path './templates/*' -o -path './db/*.sql' \
        -o -path './db/shipped/*' -o -path './tuner/*.css' \) -printf '%P\n' | sort
}

paths=$(embedded_paths)
if grep '[^A-Za-z0-9_./+=,@-]' <<<"$paths" >&2; then
    echo "error: cannot embed the above: use only letters, digits and _.+=,@- in names" >&2
    exit 1
fi
hashes=$(xargs -r sha256sum <<<"$paths")
fingerprint=$(sed '/  db\//d; /  tuner\//d' <<<"$hashes" | sha256sum | cut -c1-16)

echo '/* Made by scripts/tools/embed.sh. */'
echo '#include "core/embedded.h"'
xargs -r stat --format=%s <<<"$paths" | paste - <(echo "$hashes") | awk '
    NF == 3 {
        symbol = "embedded_bytes_" NR
        printf "\n/* %s */\nextern const char %s[] __attribute__((visibility(\"hidden\")));\n", $2, symbol
        printf "__asm__(\".pushsection .rodata; %s: .incbin \\\"%s\\\"; .byte 0; .popsection\");\n", symbol, $3
        entries = entries sprintf("    {\"%s\", %s, %s},\n", $3, symbol, $1)
    }
    END { printf "\nconst embedded_file embedded_files[] = {\n%s    {NULL, NULL, 0},\n};\n", entries }'
echo "const char embedded_fingerprint[] = \"$fingerprint\";"
