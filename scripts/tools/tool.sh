#!/usr/bin/env bash
# Usage: tool.sh NAME ARGUMENT...
# Runs a linter or Python: the system's where it has one that will do, else a fetched one.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/tools/fetch.sh
. "$(dirname "$0")/fetch.sh"

name=$1
shift
arguments=("$@")

# Usage: run_from_conda PACKAGE OTHER-WAY-TO-GET-IT
run_from_conda() {
    local prefix
    conda_client >/dev/null ||
        die "$name is missing: $2, or install micromamba and make will fetch it"
    prefix=$(conda_environment "$1")
    exec "$prefix/bin/$name" "${arguments[@]}"
}

run_debian_luacheck() {
    local lua luacheck argparse filesystem
    lua=$(debian_package lua5.4)
    luacheck=$(debian_package lua-check)
    argparse=$(debian_package lua-argparse)
    filesystem=$(debian_package lua-filesystem)
    # Debian files the first two under 5.1, but they are plain Lua and run on 5.4 as well.
    LUA_PATH=$(printf '%s/usr/share/lua/5.1/%s;' "$luacheck" '?.lua' "$luacheck" '?/init.lua' \
        "$argparse" '?.lua') \
    LUA_CPATH="$filesystem/usr/lib/$(uname -m)-linux-gnu/lua/5.4/?.so" \
        exec "$lua/usr/bin/lua5.4" "$luacheck/usr/bin/luacheck" "${arguments[@]}"
}

# What it starts may call python3 by name, which a system need not have.
run_python() {
    PATH=$PATH:$(dirname "$1") exec "$1" "${arguments[@]}"
}

has_packages() {
    "$1" -c 'import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))' \
        numpy scipy sklearn pip "${@:2}" 2>/dev/null
}

make_environment() {
    local folder=$1
    has_packages "$folder/bin/python" && return
    say "fetching NumPy, SciPy and scikit-learn into $folder"
    "$(python_program)" -m venv --clear --system-site-packages --without-pip "$folder"
    pip_install "$folder/bin/python" numpy scipy scikit-learn pip
}

# PyPI's PyTorch brings gigabytes of CUDA with it, and conda-forge has one for the CPU.
run_python_with_torch() {
    local prefix
    has_packages python3 torch jax mypy && exec python3 "${arguments[@]}"
    conda_client >/dev/null || die "PyTorch is missing: install it, or micromamba for make to fetch it"
    prefix=$(conda_environment python=3.12 'pytorch=2.13.*=cpu_generic*' mypy=1.20 numpy scipy \
        scikit-learn pip)
    has_packages "$prefix/bin/python" jax ||
        with_cache_locked pip_install "$prefix/bin/python" 'jax==0.11.*' >&2
    mkdir -p "${DEPS:-.deps}" && ln -sfn "$prefix" "${DEPS:-.deps}/torch"
    run_python "$prefix/bin/python"
}

# A Python with what the package's tests need, and with PyTorch if that has been fetched.
run_python_with_packages() {
    local folder=${DEPS:-.deps}/venv torch=${DEPS:-.deps}/torch/bin/python
    [ -x "$torch" ] && run_python "$(realpath "$torch")"
    has_packages python3 && exec python3 "${arguments[@]}"
    mkdir -p "$folder"
    (flock 9 && make_environment "$folder") 9>"$folder.lock" >&2
    run_python "$(realpath "$folder")/bin/python"
}

# Each release of the clang tools formats and warns a little differently, so one is pinned.
case $name in
clang-*) command=$name-14 ;;
*) command=$name ;;
esac
have "$command" && exec "$command" "$@"

case $name in
clang-format) run_from_conda clang-format=14 "run 'sudo apt-get install $command'" ;;
clang-tidy) run_from_conda clang-tools=14 "run 'sudo apt-get install $command'" ;;
lua-language-server) run_from_conda lua-language-server=3.17 "get it from luals.github.io" ;;
luacheck) run_debian_luacheck ;;
python3) run_python "$(python_program)" ;;
python-with-packages) run_python_with_packages ;;
python-with-torch) run_python_with_torch ;;
ruff) run_from_conda ruff=0.16 "run 'pipx install ruff'" ;;
shellcheck) run_from_conda shellcheck "run 'sudo apt-get install shellcheck'" ;;
*) die "$name is not one of the project's tools" ;;
esac
