# Compilers that have MLIR linked in and no probe, as those from a package do. Load it after helpers.
# shellcheck shell=bash

PACKAGED_OPT=$BATS_SUITE_TMPDIR/packaged-opt

# link_statically ARGUMENT...: c++ with those, and then MLIR's archives.
link_statically() {
    local libraries llvm
    libraries=$(sed -n 's/^MLIR_LIBDIR = //p' "$BUILD/Makefile")
    read -ra llvm < <("$libraries/../bin/llvm-config" --libs)
    c++ "$@" -fuse-ld=lld -Wl,--start-group "$libraries"/libMLIR*.a -Wl,--end-group -L"$libraries" \
        "-Wl,-rpath,$libraries" "${llvm[@]}"
}

# All of mlir-opt, whose main is in an archive too, with what the tests' plugins need exported.
link_packaged_opt() {
    [ -x "$PACKAGED_OPT" ] || link_statically -o "$PACKAGED_OPT" -Wl,--no-as-needed "$PLUGIN" "$BUILD/libscramble.so"
}
