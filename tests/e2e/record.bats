#!/usr/bin/env bats
# irstep record on inputs as they come, and on bad ones.

load helpers
load terminal

setup() {
    isolate
    cp "$ROOT/examples/tour.mlir" in.mlir
    "$MLIR_OPT" in.mlir --canonicalize >expected.mlir
}

teardown() {
    close_terminal
}

steps_of() {
    irstep log --json "$1" | jq -c 'select(.kind != "load") | [.kind, .name, .op, .verdict]'
}

# records_alike REC: it has the steps that in.mlir gives, and out.mlir the compiler's output.
records_alike() {
    cmp out.mlir expected.mlir
    irstep record -o plain.irstep in.mlir --canonicalize >/dev/null
    same "$(steps_of "$1")" "$(steps_of plain.irstep)"
    irstep show "$1" last | "$MLIR_OPT" | cmp - expected.mlir
}

@test "bytecode is recorded as text is" {
    "$MLIR_OPT" in.mlir --emit-bytecode -o in.mlirbc
    irstep record -o run.irstep in.mlirbc --canonicalize >out.mlir
    records_alike run.irstep
}

@test "standard input is recorded, named or not, and so is a pipe with a name" {
    irstep record -o run.irstep - --canonicalize <in.mlir >out.mlir
    records_alike run.irstep
    irstep record -o run.irstep --canonicalize < <(cat in.mlir) >out.mlir
    records_alike run.irstep
    irstep record -o run.irstep <(cat in.mlir) --canonicalize >out.mlir
    records_alike run.irstep
    contains "$(irstep show run.irstep 0)" %unused_tax
}

@test "CRLF line ends keep the names and the source lines" {
    sed 's/$/\r/' in.mlir >crlf.mlir
    irstep record -o run.irstep crlf.mlir --canonicalize >out.mlir
    records_alike run.irstep
    same "$(irstep show run.irstep 0)" "$(irstep show plain.irstep 0)"
    same "$(irstep info --step 0 run.irstep %goods)" \
        "$(irstep info --step 0 plain.irstep %goods | sed 's/in\.mlir/crlf.mlir/')"
}

@test "paths may hold spaces, quotes and what SQLite takes for a URI" {
    mkdir 'my dir'
    cp in.mlir "my dir/it's \$here é.mlir"
    for recording in 'my dir/a b.irstep' 'file:x?mode=ro' ':memory:'; do
        irstep record -o "$recording" "my dir/it's \$here é.mlir" --canonicalize >out.mlir
        [ -s "$recording" ]
        records_alike "$recording"
    done
}

@test "-o replaces a recording or an empty file, and nothing else" {
    : >run.irstep
    irstep record -o run.irstep in.mlir >/dev/null
    irstep record -o run.irstep in.mlir --canonicalize >out.mlir
    records_alike run.irstep
    sqlite3 other.db 'CREATE TABLE other(x)'
    ln -s in.mlir link.irstep
    for file in in.mlir other.db link.irstep; do
        cp "$file" before
        run -125 irstep record -o "$file" in.mlir
        contains "$output" "will not overwrite $file"
        cmp "$file" before
    done
    mkdir folder
    mkfifo pipe
    for file in folder pipe; do
        run -125 irstep record -o "$file" in.mlir
        contains "$output" "will not overwrite $file"
    done
}

@test "-o through a link writes the file that it leads to" {
    mkdir elsewhere
    irstep record -o elsewhere/real.irstep in.mlir >/dev/null
    ln -s elsewhere/real.irstep run.irstep
    irstep record -o run.irstep in.mlir --canonicalize >out.mlir
    [ -L run.irstep ]
    records_alike elsewhere/real.irstep
}

@test "a missing file, folder, compiler or -o is named, and the old recording stays" {
    irstep record -o run.irstep in.mlir >/dev/null
    cp run.irstep before
    run -125 irstep record -o run.irstep missing.mlir
    contains "$output" 'missing.mlir: No such file'
    run -125 irstep record -o missing/run.irstep in.mlir
    contains "$output" 'cannot create missing/run.irstep: No such file'
    run -125 irstep record -o run.irstep -- missing-opt in.mlir
    contains "$output" "cannot run the compiler 'missing-opt': not found"
    run -125 irstep record in.mlir
    contains "$output" 'name the recording with -o'
    cmp run.irstep before
}

@test "a syntax error and an unknown flag come in the compiler's own words, with its status" {
    printf 'func.func @f() {\n  retrun\n}\n' >typo.mlir
    for arguments in typo.mlir 'in.mlir --canonicalise'; do
        read -ra words <<<"$arguments"
        run -1 "$MLIR_OPT" "${words[@]}"
        expected=$output
        run -1 irstep record -o run.irstep "${words[@]}"
        same "$output" "$expected"
    done
    run -1 irstep record -o run.irstep typo.mlir
    contains "$(irstep why run.irstep)" 'typo.mlir:2:3'
}

@test "an empty file is an empty module" {
    : >empty.mlir
    irstep record -o run.irstep empty.mlir --canonicalize >/dev/null
    same "$(irstep show run.irstep last | "$MLIR_OPT")" "$("$MLIR_OPT" empty.mlir)"
}

@test "a tool with no shared MLIR is said to be one" {
    run -125 irstep record -o run.irstep -- true
    contains "$output" 'true loaded no MLIR'
}

@test "progress shows on a terminal, and is gone at the end" {
    command_of loop-two-patterns
    open_shell 80x24
    shell_line "(echo \$BASHPID >pid; exec $(printf '%q ' "$IRSTEP" record -o run.irstep \
        --keep-loops -- "${COMMAND[@]}") )"
    wait_for 'in faulty-greedy @main'
    contains "$(screen | head -n 1)" 'irstep: recording step '
    kill "$(<pid)"
    wait_for 'left with 143'
    lacks "$(screen)" 'recording step'
}

@test "stderr that is no terminal has only what the compiler wrote" {
    command_of loop-two-patterns
    run -124 irstep record -o run.irstep --keep-loops --max-steps 200000 -- "${COMMAND[@]}"
    lacks "$output" 'recording step'
}

@test "in one file, what the passes print comes before the output, as without irstep" {
    local words=("$MLIR_OPT" "$ROOT/examples/tour.mlir" --canonicalize --mlir-print-ir-after-all)
    "${words[@]}" &>plain.txt
    for _ in {1..20}; do
        irstep record -o run.irstep -- "${words[@]}" &>recorded.txt
        diff plain.txt recorded.txt
    done
}
