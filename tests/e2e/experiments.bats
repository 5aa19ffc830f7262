#!/usr/bin/env bats
# A run that irstep alters leaves no trace, and no recording holds a credential.

load helpers
load miscompile

setup() {
    isolate
    mkdir work tmp && export TMPDIR=$PWD/tmp
    cd work || return
    divisions half:2 >in.mlir
    miscompile_flags
    printf '#!/bin/sh\nexec "%s" "$@" %s\n' "$MLIR_OPT" "${FLAGS[*]@Q}" >opt
    chmod +x opt
}

# Everything about the files here that a build tool or a person could notice.
files() {
    find . -mindepth 1 \( -type f -printf '%p %m %n %T@ ' -exec cksum {} \; \) -o -printf '%p %y %l\n' | sort
}

what_if() {
    irstep --batch -ex 'disable *DivideByShifting' -ex 'rerun --yes' "$@" ../run.irstep
}

@test "a what-if puts back what it overwrote, replaced, removed or made" {
    cat >compile <<'END'
./opt in.mlir -o out.mlir
grep -q divsi out.mlir || exit 0
echo altered >>../log
cp out.mlir "$(mktemp new.XXXXXX)"
mkdir -p made/deep && cp out.mlir made/deep/file && mv made moved
sed -i s/old/new/ edited
mv folder elsewhere && ln -sfn out.mlir link && rm -r removed && touch stamp
END
    mkdir folder removed && ln -s stamp link
    echo old | tee edited folder/file removed/file stamp >/dev/null
    irstep record -o ../run.irstep -- sh -e compile
    ln out.mlir twin.mlir
    before=$(files)
    run -0 what_if
    same "$(<../log)" altered
    same "$(files)" "$before"
    same "$(ls -A ../tmp)" ""
}

@test "an altered run has empty caches of its own, even where the command names one" {
    cat >compile <<'END'
[ ! -f "$TRITON_CACHE_DIR/kernel" ] || exit 0
mkdir -p "$TRITON_CACHE_DIR" && ./opt in.mlir -o "$TRITON_CACHE_DIR/kernel"
END
    irstep record -o ../run.irstep -- env TRITON_CACHE_DIR=cache bash compile
    before=$(files)
    run -0 what_if
    contains "$output" "the runs part at step 1"
    same "$(files)" "$before"
}

@test "a live run that is altered later leaves make nothing wrong to take for built" {
    printf 'out.mlir: in.mlir\n\t./opt $< -o $@\n' >Makefile
    run -0 irstep --batch -ex 'disable *DivideByShifting' -ex continue -ex show -- make
    contains "$output" arith.divsi
    make
    grep -q shrsi out.mlir
}

@test "the files come back when irstep is interrupted or killed during a what-if" {
    echo './opt in.mlir -o out.mlir; ! grep -q divsi out.mlir || { echo >../fifo; sleep 100; }' >compile
    mkfifo ../fifo
    irstep record -o ../run.irstep -- sh compile
    before=$(files)
    for signal in TERM KILL; do
        "$IRSTEP" --batch -ex 'disable *DivideByShifting' -ex 'rerun --yes' ../run.irstep >/dev/null 3>&- &
        read -r <../fifo
        kill -s "$signal" $!
        wait $! || true
        # shellcheck disable=SC2016
        timeout 60 sh -c 'while [ -n "$(ls -A ../tmp)" ]; do sleep .1; done'
        same "$(files)" "$before"
    done
}

@test "a credential is stored nowhere, and a rerun takes it from the environment" {
    sed -i '1i // RUN: env RUN_TOKEN=hush1 mlir-opt %s' in.mlir
    cat >compile <<'END'
echo "$HF_TOKEN $*" | tee -a ../log >&2
./opt in.mlir
END
    irstep record -o ../run.irstep -- env HF_TOKEN=hush2 sh compile --api-key hush3 --tokenizer=bert
    run -1 grep -a hush ../run.irstep
    contains "$(sqlite3 ../run.irstep 'SELECT value FROM meta')" --tokenizer=bert
    sqlite3 ../run.irstep "SELECT writefile('source.zst', data) FROM sources"
    # shellcheck disable=SC2016
    contains "$(zstdcat source.zst)" 'RUN_TOKEN=${RUN_TOKEN:?hidden} mlir-opt'
    run irstep --batch -ex 'rerun --yes' ../run.irstep
    contains "$output" "needs HF_TOKEN"
    HF_TOKEN=a API_KEY='b c' irstep --batch -ex 'rerun --yes' ../run.irstep
    same "$(tail -n 1 ../log)" "a --api-key b c --tokenizer=bert"
}

@test "bisect --rerun puts the outputs back, and make builds anew what its test made of them" {
    printf 'linked: out.mlir\n\tcp $< $@\n' >Makefile
    irstep record -o ../run.irstep -- ./opt in.mlir -o out.mlir
    before=$(files)
    run -0 irstep bisect --rerun --yes ../run.irstep -- sh -c 'make && grep -q divsi linked'
    contains "$output" DivideByShifting
    same "$(files | grep -v linked)" "$before"
    run -1 make -q
}

# Two compiles of alike IR, which come in the order of the file `order`.
record_both() {
    divisions half:4 >other.mlir
    cat >compile <<'END'
for name in $(cat ../order); do ./opt "$name.mlir" -o "$name.out"; done
cat other.out >>../log
END
    echo in other >../order
    irstep record -o ../run.irstep -- sh compile
    STEP=$(irstep log --json ../run.irstep | jq 'select(.name == "DivideByShifting") | .step' | tail -n 1)
    echo other in >../order
    rm ../log
}

@test "bisect --rerun finds a step by what it is, though the compiles change places" {
    record_both
    run -0 --separate-stderr irstep bisect --rerun --yes --json ../run.irstep -- grep -q divsi other.out
    same "$(jq .step <<<"$output")" "$STEP"
    divisions half:3 >other.mlir
    run -2 irstep bisect --rerun --yes ../run.irstep -- grep -q divsi other.out
    contains "$output" "the rerun does not match the recording: it does not repeat faulty-miscompile"
}

@test "skip finds a step by what it is, and says so if a run lacks it" {
    record_both
    run -0 irstep --batch -ex "skip $STEP" -ex 'rerun --yes' ../run.irstep
    contains "$(<../log)" divsi
    lacks "$output" "never came"
    rm ../log
    irstep --batch -ex 'rerun --yes' "${output##*recorded in }"
    contains "$(<../log)" divsi
    echo in >../order
    run -0 irstep --batch -ex "skip $STEP" -ex 'rerun --yes' ../run.irstep
    contains "$output" "never came to the pattern DivideByShifting"
}

@test "bisect --rerun copes with a temporary input whose IR holds an address" {
    cat >compile <<'END'
file=$(mktemp) && echo "module attributes {my.address = $$} { $(cat in.mlir) }" >"$file"
./opt "$file" -o out.mlir && rm "$file"
END
    irstep record -o ../run.irstep -- sh compile
    run -0 irstep bisect --rerun --yes ../run.irstep -- grep -q divsi out.mlir
    contains "$output" "DivideByShifting on arith.divsi makes the test fail"
}
