# shellcheck shell=bash
# Sourced by the scripts that get what a machine lacks. Nothing here needs root or changes the
# system. Downloads are cached for all of the user's checkouts.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/autotune-deps

say() { echo "$*" >&2; }
die() { say "error: $*"; exit 1; }
have() { command -v "$1" >/dev/null; }

# Runs a command while no other checkout is using the cache.
with_cache_locked() {
    mkdir -p "$cache"
    (flock 9 && "$@") 9>"$cache/lock"
}

private_apt() {
    apt-get -qq -o "Dir::State::Lists=$cache/lists" -o "Dir::Cache=$cache/apt" \
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=1 "$@"
}

# Downloads into the current folder. The system's package lists may be absent or out of date, and
# only root can refresh them, so a second try uses lists of our own.
download_deb() {
    apt-get -qq -o "APT::Sandbox::User=$(id -un)" download "$1" 2>/dev/null && return
    mkdir -p "$cache/lists/partial" "$cache/apt"
    private_apt download "$1" 2>/dev/null && return
    # One unreachable source fails the update, though the others may have the package.
    private_apt update >&2 || true
    private_apt download "$1"
}

unpack_into_cache() {
    local package=$1 folder=$2
    [ -d "$folder" ] && return
    say "fetching $package"
    rm -rf "$folder.part" && mkdir -p "$folder.part" &&
        (cd "$folder.part" && download_deb "$package" && dpkg -x ./*.deb . && rm ./*.deb) &&
        mv "$folder.part" "$folder"
}

# Prints the folder that holds the files of a Debian package, fetching it if need be.
debian_package() {
    local package=$1 release folder
    have apt-get || die "$package is missing: install your system's equivalent of that Debian package"
    # shellcheck source=/dev/null
    release=$(. /etc/os-release && echo "$ID-${VERSION_ID:-rolling}-$(uname -m)")
    folder=$cache/$release/$package
    with_cache_locked unpack_into_cache "$package" "$folder" >&2 ||
        die "cannot fetch $package: run 'sudo apt-get install $package'"
    echo "$folder"
}

conda_client() {
    command -v micromamba || command -v conda
}

create_environment() {
    local folder=$1
    shift
    [ -e "$folder/.complete" ] && return
    say "fetching $* from conda-forge"
    rm -rf "$folder" &&
        "$(conda_client)" create --quiet --yes --prefix "$folder" --override-channels \
            --channel conda-forge "$@" &&
        touch "$folder/.complete"
}

# Prints the prefix of an environment that holds the given conda-forge packages.
conda_environment() {
    local folder
    folder=$cache/conda/$(echo "$*" | sha256sum | cut -c1-12)
    with_cache_locked create_environment "$folder" "$@" >&2 ||
        die "cannot fetch $* from conda-forge: check the network and try again"
    echo "$folder"
}
