# Load it after helpers. Each `irstep record -o` and `irstep check -o` is then made again with the
# patched probe, and fails with status 125 unless both have the same steps, findings and last IR.
# headerless.bats does that for what record_input runs. Another MLIR and a sanitized irstep do without.
# shellcheck shell=bash

load static_mlir
BUILT_FOR=$(sed -n 's/^MLIR_OPT = //p' "$BUILD/Makefile")

# account RECORDING: what must be the same. A patched compiler has its own names for blocks and
# aliases.
account() {
    "$IRSTEP" log --json "$1" |
        jq -nc 'limit(200; inputs) | [.kind, .name, .action, .op, .parent, .verdict, .cxx]'
    "$IRSTEP" why --json "$1" | jq -c '[.severity, .kind, .step_kind, .name, .op]'
    if [[ -z $(sqlite3 "$1" "SELECT 1 FROM steps WHERE step = 200") ]]; then
        "$IRSTEP" show "$1" last |
            sed -E 's/\^\w+/^/g; s/([#!])[a-z_]\w*([^.<[:alnum:]_]|$)/\1\2/g; s| +//| //|'
    fi
} 2>/dev/null

irstep() {
    local status=0 other=0 words=("$@") input=/dev/null
    if [[ ! $1 =~ ^(record|check)$ || $2 != -o || ${FUNCNAME[1]} == record_input ||
        $MLIR_OPT != "$BUILT_FOR" || $IRSTEP != "$BUILD/irstep" ]]; then
        "$IRSTEP" "$@"
        return
    fi
    if [[ $4 == - ]]; then
        input=$BATS_TEST_TMPDIR/stdin.mlir
        cat - >"$input"
    fi
    "$IRSTEP" "$@" <"$input" || status=$?
    link_packaged_opt
    words[2]=$BATS_TEST_TMPDIR/patched.irstep
    IRSTEP_MLIR_OPT=$PACKAGED_OPT "$IRSTEP" "${words[@]/#"$MLIR_OPT"/$PACKAGED_OPT}" <"$input" \
        &>/dev/null || other=$?
    same "$other $(account "${words[2]}")" "$status $(account "$3")" >&2 || return 125
    return "$status"
}
