#!/usr/bin/env bats
# A probe that irstep builds by itself, for an MLIR that it has not met.
# bats file_tags=once

load helpers

setup() {
    isolate
}

# The copy has another name for one function that nothing in it calls.
copy_mlir_without_a_hook() {
    local prefix library
    prefix=$(dirname "$(sed -n 's/^MLIR_LIBDIR = //p' "$BUILD/Makefile")")
    library=$(sed -n 's/^MLIR_LIBRARY = //p' "$BUILD/Makefile")
    mkdir -p mlir/lib
    ln -s "$prefix/include" mlir/include
    LC_ALL=C sed 's/23applyAnalysisConversionEPNS_9Operation/23applyAnalysisConversioXEPNS_9Operation/' \
        "$library" >"mlir/lib/$(readelf -d "$library" | sed -n 's/.*soname: \[\(.*\)\]/\1/p')"
    # A real rebuild would have another build id.
    truncate -s +1 mlir/lib/libMLIR.so.*
    export LD_LIBRARY_PATH=$PWD/mlir/lib
}

@test "an MLIR that lacks a hook gets a probe unasked, and loses only what depends on it" {
    local tour=$ROOT/examples/tour.mlir flags=(--canonicalize --convert-scf-to-cf --convert-to-llvm)
    copy_mlir_without_a_hook
    run -0 irstep doctor -- "$MLIR_OPT"
    contains "$output" 'compiles a probe for that build'
    contains "$output" 'does not record the steps of dialect conversions'
    contains "$output" 'it lacks mlir::applyAnalysisConversion('

    run -0 --separate-stderr irstep record -o run.irstep "$tour" "${flags[@]}"
    # shellcheck disable=SC2154
    contains "$stderr" 'building the probe for'
    same "$output" "$("$MLIR_OPT" "$tour" "${flags[@]}")"
    same "$(irstep show run.irstep last | "$MLIR_OPT")" "$output"
    same "$(irstep log --json run.irstep | jq -r 'select(.kind == "pattern").passes[0]' | uniq)" canonicalize
    same "$(irstep why --json run.irstep)" ''
    contains "$(irstep replay --batch -ex screen run.irstep)" 'irstep does not see'

    run -0 --separate-stderr irstep record -o run.irstep "$tour" --canonicalize
    lacks "$stderr" 'building the probe'
    truncate -s +1 mlir/lib/libMLIR.so.*
    contains "$(irstep doctor -- "$MLIR_OPT")" 'compiles a probe for that build'
}

# An MLIR with assertions aborts if one is changed while a pass manager runs.
@test "the probe calls nothing that changes a context's settings" {
    run -0 nm --dynamic --undefined-only --demangle --just-symbols "$BUILD/irstep-probe.so"
    same "$(grep '^mlir::MLIRContext::' <<<"$output")" \
        $'mlir::MLIRContext::getDiagEngine()\nmlir::MLIRContext::getRegisteredOperations()'
}
