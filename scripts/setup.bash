# What scripts/run, scripts/test and scripts/lint share: finding and installing packages, and
# building.
# shellcheck shell=bash

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
JOBS=${JOBS:-$(getconf _NPROCESSORS_ONLN)}

# Each need is a command that succeeds when it is met, "=", and the Debian packages that meet it.
# shellcheck disable=SC2034
BUILD_NEEDS=(
    'has gcc=gcc libc6-dev'
    'has g++=g++'
    'has make=make'
    'has autoreconf=autoconf'
    'has automake=automake'
    'has pkg-config=pkg-config'
    'has_library glib-2.0=libglib2.0-dev'
    'has_library jansson=libjansson-dev'
    'has_library libarchive=libarchive-dev'
    'has_library libdw=libdw-dev'
    'has_library libelf=libelf-dev'
    'has_library libxxhash=libxxhash-dev'
    'has_library libzstd=libzstd-dev'
    'has_library ncursesw=libncurses-dev'
    'has_library readline=libreadline-dev'
    'has_library sqlite3=libsqlite3-dev'
    'has_header Zydis/Zydis.h=libzydis-dev'
    'has_mlir=mlir-22-tools libmlir-22-dev llvm-22-dev'
)
# shellcheck disable=SC2034
LINT_NEEDS=(
    'has clang-format-22=clang-format-22'
    'has clang-tidy-22=clang-tidy-22'
    'has shellcheck=shellcheck'
    'has_library cmocka=libcmocka-dev'
)

has() {
    command -v "$1"
}

has_library() {
    pkg-config --exists "$1"
}

has_header() {
    cc -E -include "$1" - </dev/null
}

has_mlir() {
    local config
    for config in ${LLVM_CONFIG:-$(compgen -c llvm-config)}; do
        [[ $("$config" --version) == [2-9][0-9].* && -x $("$config" --bindir)/mlir-opt &&
            -f $("$config" --includedir)/mlir/IR/Operation.h ]] &&
            compgen -G "$("$config" --libdir)/libMLIR.so.*" && return
    done
    return 1
}

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

# provide NEED...: installs the packages of the needs that are not met.
provide() {
    local need test packages missing=() as_root=()
    for need; do
        read -ra test <<<"${need%=*}"
        read -ra packages <<<"${need##*=}"
        "${test[@]}" &>/dev/null || missing+=("${packages[@]}")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    if ! has apt-get >/dev/null || ! has "${as_root[0]:-apt-get}" >/dev/null; then
        say "install these first (the names are Debian's): ${missing[*]}"
        return 1
    fi
    say "installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq </dev/null >&2 || say 'some package lists are out of date'
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# configure_in DIRECTORY [OPTION...]: does nothing if it is configured with those options already.
configure_in() (
    cd "$ROOT" || return
    [[ -x configure ]] || autoreconf --install || return
    mkdir -p "$1" && cd "$1" && shift || return
    if [[ -f Makefile ]]; then
        local option configured
        configured=$(./config.status --config)
        for option; do
            [[ $configured == *"$option"* ]] || configured=
        done
        [[ $# == 0 || $configured ]] && return
        make -s clean
    fi
    ../configure --quiet "$@"
)
