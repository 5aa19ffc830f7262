#!/usr/bin/env bats
# An installation from the tarball, used after its source is gone.
# bats file_tags=once

load helpers
load terminal

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make -s -C "$BUILD" dist-gzip distdir=irstep-test
    mv "$BUILD/irstep-test.tar.gz" .
    tar xf irstep-test.tar.gz
    mkdir irstep-test/build
    local configured
    eval "configured=($("$BUILD/config.status" --config))"
    (
        cd irstep-test/build || exit
        ../configure --quiet "${configured[@]}" CFLAGS='-g -O0' CXXFLAGS=-O0 \
            --prefix="$BATS_FILE_TMPDIR/a prefix"
        make -s -j2 install
    )
    cp irstep-test/examples/tour.mlir .
    rm -r irstep-test
}

setup() {
    isolate
    PREFIX="$BATS_FILE_TMPDIR/a prefix"
    IRSTEP=$PREFIX/bin/irstep
    cp "$BATS_FILE_TMPDIR/tour.mlir" .
    unset IRSTEP_MLIR_OPT
}

teardown() {
    close_terminal
}

commands() {
    irstep --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p'
}

# completions WORD...: what Tab offers for the last word of "irstep WORD...".
completions() (
    # shellcheck source=app/install/irstep.bash
    source "$PREFIX/share/bash-completion/completions/irstep.bash"
    COMP_WORDS=("$IRSTEP" "$@")
    COMP_CWORD=$#
    _irstep "$IRSTEP" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
)

@test "it steps on the screen, records and replays" {
    open_screen 80x24 -o run.irstep tour.mlir --canonicalize
    enter continue
    wait_for 'exit 0'
    enter quit
    wait_for 'left with 0'
    irstep show run.irstep last | "$MLIR_OPT" | cmp - <("$MLIR_OPT" tour.mlir --canonicalize)
    run -1 grep -rlF "$ROOT" "$PREFIX/bin" "$PREFIX/share"
}

@test "it still records after its prefix is moved" {
    mv "$PREFIX" moved
    run moved/bin/irstep record -o run.irstep tour.mlir --canonicalize
    mv moved "$PREFIX"
    same "$status" 0
    contains "$(irstep log run.irstep)" fold
}

@test "--help and --version answer on standard output, and a bad call on stderr" {
    run -0 --separate-stderr irstep --version
    [[ ${lines[0]} =~ ^irstep\ [0-9.]+$ ]]
    for command in $(commands); do
        contains "$(irstep "$command" --help)" "irstep $command "
    done
    run -2 --separate-stderr irstep log --no-such-option
    same "$output" ''
    contains "${stderr:?}" --no-such-option
    run -2 --separate-stderr irstep
    same "$output" ''
    run -2 bash -c '"$@" >/dev/full' - "$IRSTEP" --help
}

@test "the man page and the manual have each command, and groff has no complaint" {
    page=$(groff -man -Tascii -ww -P-cbou -rLL=200n "$PREFIX/share/man/man1/irstep.1" 2>said.txt)
    same "$(<said.txt)" ''
    for command in $(commands); do
        grep -qE "irstep $command( |\$)" <<<"$page"
        grep -q "^| \`irstep ${command}[ \`]" "$PREFIX/share/doc/irstep/docs/commands.md"
    done
    contains "$page" --older-than=DAYS
    contains "$page" reverse-continue
}

@test "bash completes commands, options, their values and the compiler" {
    same "$(completions why)" 'why whynot'
    same "$(completions to)" ''
    same "$(completions prune --k)" --keep
    same "$(completions tour.mlir --max)" --max-steps
    same "$(completions record --check = f)" full
    same "$(completions show run.irstep l)" last
    contains "$(completions record -- sqlit)" sqlite3
}
