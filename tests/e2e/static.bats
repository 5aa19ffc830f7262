#!/usr/bin/env bats
# examples/tiny-opt, linked with a shared MLIR and with a static one.
# bats file_tags=once

load helpers

setup_file() {
    local libraries
    libraries=$(sed -n 's/^MLIR_LIBDIR = //p' "$BUILD/Makefile")
    cd "$BATS_FILE_TMPDIR" || return
    export XDG_CACHE_HOME=$PWD/cache
    build() {
        cmake -S "$ROOT/examples/tiny-opt" -B "$1" -DMLIR_DIR="$libraries/cmake/mlir" \
            -DTINY_NO_RTTI=ON "${@:2}" && cmake --build "$1" --parallel 2
    }
    build shared -DTINY_STATIC_MLIR=OFF
    build static -Dirstep_DIR="$(irstep probe source)/cmake"

    # With no irstep_attach, and with lld.
    build launched -DCMAKE_DISABLE_FIND_PACKAGE_irstep=ON -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld \
        "-DCMAKE_CXX_LINKER_LAUNCHER=$IRSTEP;probe;link"

    # As Make or Bazel would build them, with no list of symbols from irstep.
    local own=static/CMakeFiles/tiny-opt.dir/tiny-opt.cpp.o source llvm
    source=$(irstep probe source)
    c++ -std=c++17 -DNDEBUG -fno-rtti -fno-exceptions -I"$libraries/../include" -I"$source" -c "$source/probe/probe.cpp"
    read -ra llvm < <("$libraries/../bin/llvm-config" --libs)
    local rest=('-Wl,--start-group' "$libraries"/libMLIR*.a '-Wl,--end-group' -L"$libraries"
        "-Wl,-rpath,$libraries" "${llvm[@]}")
    irstep probe flags "$("$libraries/../bin/llvm-config" --version | cut -d. -f1)" >wrap.flags
    c++ -o by-flags "$own" probe.o @wrap.flags "${rest[@]}"
    c++ -o bare "$own" "${rest[@]}"
}

setup() {
    isolate
    TOOLS=$BATS_FILE_TMPDIR
    ARGUMENTS=("$ROOT/examples/tiny-opt/input.mlir" --canonicalize --tiny-to-arith)
}

# film TOOL: every step of a run, and the IR after it.
film() {
    irstep record -o run.irstep -- "$TOOLS/$1" "${ARGUMENTS[@]}"
    irstep log --json run.irstep | jq -c '[.step, .kind, .name, .op, .parent, .result, .verdict]'
    for step in $(irstep log --json run.irstep | jq .step); do
        irstep show run.irstep "$step"
    done
}

@test "static and shared links give the same steps, the same IR and the same conversion marks" {
    film shared/tiny-opt >shared.txt
    film static/tiny-opt >static.txt
    film by-flags >flags.txt
    film launched/tiny-opt >launched.txt
    diff shared.txt static.txt
    diff shared.txt launched.txt
    diff shared.txt flags.txt
    for part in '"fold"' '"dce"' '"pattern"' '"commit"' '// marked replaced by' '// marked erased'; do
        grep -qF "$part" static.txt
    done
}

@test "a tool with the probe behaves as before without irstep, and links nothing of ours" {
    same "$("$TOOLS/static/tiny-opt" "${ARGUMENTS[@]}" 2>&1)" "$("$TOOLS/bare" "${ARGUMENTS[@]}" 2>&1)"
    run -0 readelf --dynamic "$TOOLS/static/tiny-opt"
    for library in libMLIR readline ncurses sqlite glib; do
        lacks "$output" "$library"
    done
}

# outcome TOOL: the patterns and folds that applied, and the IR at the end.
outcome() {
    irstep record -o run.irstep -- "$TOOLS/$1" "${ARGUMENTS[@]}"
    irstep log --json run.irstep | jq -c 'select(.kind | IN("pattern", "fold", "dce")) | [.kind, .name, .op, .result, .verdict]'
    irstep show run.irstep last | "$TOOLS/bare"
    irstep show --generic run.irstep last | "$TOOLS/bare"
}

@test "a static tool with hidden symbols and no probe is patched, and gives the same patterns and IR" {
    lacks "$(nm --dynamic --defined-only "$TOOLS/bare")" PatternApplicator
    same "$(outcome bare)" "$(outcome static/tiny-opt)"
    contains "$(outcome bare)" '["pattern",'
}

@test "doctor says how to relink a static tool" {
    run irstep doctor -- "$TOOLS/bare"
    contains "$output" 'irstep_attach(bare)'
    run -0 irstep doctor -- "$TOOLS/static/tiny-opt"
    contains "$output" 'MLIR and the probe are linked into'
}
