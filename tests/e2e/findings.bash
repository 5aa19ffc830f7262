# What the tests of findings share, beside helpers.bash.
# shellcheck shell=bash

# Sets TEXT to `why` on run.irstep, and SUMMARY to a line for each finding.
read_findings() {
    TEXT=$(irstep why run.irstep)
    SUMMARY=$(irstep why --json run.irstep |
        jq -r '[.severity, .kind, .step_kind // "-", .name // "-", .op // "-"] | join(" ")')
}

# explain NAME [OPTION...]: records that input and reads its findings.
explain() {
    record_input "$1" RUN "${@:2}"
    read_findings
}

# explain_file FILE PIPELINE [FLAG...]: the same for any file, with the plugin. Sets RECORD_STATUS.
# shellcheck disable=SC2034
explain_file() {
    RECORD_STATUS=0
    IRSTEP_MLIR_OPT=$MLIR_OPT irstep record -o run.irstep "$1" \
        "--load-dialect-plugin=$PLUGIN" "--load-pass-plugin=$PLUGIN" \
        "--pass-pipeline=builtin.module($2)" "${@:3}" >stdout.txt 2>stderr.txt || RECORD_STATUS=$?
    read_findings
}

# found LINE...: these are all the findings.
found() {
    same "$SUMMARY" "$(printf '%s\n' "$@")"
}

# says PART...
says() {
    local part
    for part; do
        contains "$TEXT" "$part" || return
    done
}

has_assertions() {
    "$MLIR_OPT" --version | grep -q 'with assertions'
}

# asserted INPUT STEP TEXT: MLIR itself stops that step of the input, with that text.
asserted() {
    explain "$1"
    found "error crash $2"
    says "$3"
}

# field FILTER: that part of each finding.
field() {
    irstep why --json run.irstep | jq -c "$1"
}
