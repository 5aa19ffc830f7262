#!/usr/bin/env bats
# edit runs the rest of the pipeline on IR that the user changed; it and rerun say what came of it.

load helpers
load miscompile
load terminal

setup() {
    isolate
    write_pipeline
    export VISUAL=$PWD/editor
}

teardown() {
    close_terminal
}

# editor SCRIPT: an editor that notes what it was shown, and then applies that sed script.
editor() {
    # shellcheck disable=SC2016
    printf '#!/usr/bin/env bash\necho "$1" >place\ncp "${@: -1}" shown.mlir\nsed -i %q "${@: -1}"\n' "$1" >editor
    chmod +x editor
}

# record_passes PASSES: compiles pipeline.mlir into run.irstep.
record_passes() {
    irstep record -o run.irstep "${PIPELINE[@]:0:3}" "--pass-pipeline=builtin.module($1)" \
        >/dev/null 2>&1 || true
}

@test "an edit before the failing pass ends the finding, and the passes that never ran follow" {
    record_passes 'func.func(faulty-greedy{patterns=AToB}),faulty-convert{patterns=CToLegal},symbol-privatize'
    cp run.irstep original.irstep
    editor 's/faulty\.b/faulty.c/'
    batch run.irstep -- "goto last" "edit --yes" "goto last" "print all"
    contains "$(<shown.mlir)" faulty.b
    contains "$output" "ran the pipeline from faulty-convert on the edited IR"
    contains "$output" "gone: legalization:"
    contains "$output" "before: status 1 with"
    contains "$output" "now: status 0 with"
    contains "$output" "func.func private @first"
    cmp run.irstep original.irstep
}

@test "a mistake gets the parser's message, and the next edit opens the same text at its line" {
    record_passes cse
    editor 's/arith.addi/arith.typo/'
    try_batch run.irstep -- "edit --yes"
    contains "$output" "line 5:"
    contains "$output" "custom op 'arith.typo' is unknown"
    editor 's/arith.typo/arith.muli/'
    batch run.irstep -- "edit --yes" "print all"
    contains "$(<shown.mlir)" arith.typo
    same "$(<place)" +5
    contains "$output" "in different IR"
    contains "$output" arith.muli
}

@test "--discard starts from the recording again, and an unchanged text runs nothing" {
    record_passes cse
    editor 's/arith.addi/arith.typo/'
    try_batch run.irstep -- "edit --yes"
    editor ''
    batch run.irstep -- "edit --yes --discard"
    lacks "$(<shown.mlir)" typo
    contains "$output" "the IR is as it was"
    try_batch run.irstep -- edit
    contains "$output" "--yes"
}

@test "inside a nest of passes it starts at the nest, unless that has only one op" {
    record_passes 'cse,func.func(faulty-greedy{patterns=AToB},canonicalize)'
    editor 's/arith.addi/arith.muli/'
    batch run.irstep -- "goto last" "edit --yes"
    contains "$output" "where this nest of passes begins"
    lacks "$(<shown.mlir)" faulty.b
    sed -i '/@second/,$d' pipeline.mlir
    record_passes 'cse,func.func(faulty-greedy{patterns=AToB},canonicalize)'
    batch run.irstep -- "goto last" "edit --yes" log
    lacks "$output" "where this nest"
    contains "$(<shown.mlir)" faulty.b
    lacks "${output##*ran the pipeline}" AToB
}

@test "on the screen of a live run, the editor has the terminal and the outcome is shown" {
    editor 's/arith.addi/arith.muli/'
    open_screen 120x40 "${PIPELINE[@]}"
    enter edit
    wait_for 'before: status 0'
    shows arith.muli
    shows 'the run before stays in'
}

# mending: a compiler whose pattern is at fault until the file `mended` exists.
mending() {
    cat >my-opt <<END
#!/usr/bin/env bash
[ ! -e mended ] || set -- "\${@/UseBeforeDef/UseBeforeDefFixed}"
exec "$MLIR_OPT" "\$@"
END
    chmod +x my-opt
    command_of invalid-same-block
    irstep record -o run.irstep -- ./my-opt "${COMMAND[@]:1}" >/dev/null 2>&1 || true
}

@test "rerun says whether the finding is gone, and where the runs part" {
    mending
    batch run.irstep -- "rerun --yes"
    contains "$output" "still there, at step 1: invalid-ir:"
    contains "$output" "the two runs are alike"
    touch mended
    batch run.irstep -- "rerun --yes"
    contains "$output" "gone: invalid-ir:"
    contains "$output" "the runs part at step 1: before, UseBeforeDef on faulty.a; now, UseBeforeDefFixed"
}

@test "rerun runs the program to tell whether a miscompile is gone" {
    divisions half:2 >input.mlir
    cat >compile <<END
pass=faulty-shift
[ -e mended ] && pass=cse
exec "$MLIR_OPT" input.mlir --load-pass-plugin="$PLUGIN" --pass-pipeline="builtin.module(\$pass)"
END
    irstep record -o run.irstep -- sh compile >/dev/null
    irstep bisect --yes run.irstep
    batch run.irstep -- "rerun --yes" why
    contains "$output" "still there, at step 1: miscompile:"
    contains "$output" "@half is called with"
    touch mended
    batch run.irstep -- "rerun --yes"
    contains "$output" "gone: miscompile:"
    divisions other:2 >input.mlir
    batch run.irstep -- "rerun --yes"
    contains "$output" "unknown, as the function"
    irstep bisect run.irstep -- grep -q divsi {}
    batch run.irstep -- "rerun --yes"
    contains "$output" "unknown until 'bisect' has your test again"
}

@test "notes follow their steps into a rerun, and none is lost" {
    irstep record -o run.irstep "${PIPELINE[@]}" >/dev/null
    batch run.irstep -- "goto 1" "note skipped" "goto 3" "note in second" "skip 1" "rerun --yes" notes
    contains "$output" "step 2    in second"
    contains "$output" "skipped (from step 1 of the run before, which this one lacks)"
}
