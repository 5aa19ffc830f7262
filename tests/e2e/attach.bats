#!/usr/bin/env bats
# The ways into a compiler that uses a shared MLIR.
# shellcheck disable=SC2016

load helpers

setup() {
    isolate
    TOUR=$ROOT/examples/tour.mlir
}

# steps REC: the steps, without what depends on how the compiler was started.
steps() {
    irstep log --json "$1" | jq -c '[.kind, .name, .op, .passes, .result, .verdict]'
}

@test "a wrapper script gives the same steps, and its other programs are unharmed" {
    cat >wrapper <<EOS
#!/bin/sh
timeout 60 sh -c 'echo before' | tr a-z A-Z >&2
timeout 600 "$MLIR_OPT" "\$@"
EOS
    chmod +x wrapper
    irstep record -o direct.irstep "$TOUR" --canonicalize >direct.txt
    run -0 --separate-stderr irstep record -o wrapped.irstep -- ./wrapper "$TOUR" --canonicalize
    # shellcheck disable=SC2154
    same "$stderr" BEFORE
    same "$output" "$(cat direct.txt)"
    same "$(steps wrapped.irstep)" "$(steps direct.irstep)"
}

@test "two tools that a script runs in turn are two runs of one recording" {
    irstep record -o two.irstep -- sh -c '"$0" "$1" --canonicalize | "$0" --convert-to-llvm' \
        "$MLIR_OPT" "$TOUR" >out.txt
    same "$(irstep log --json two.irstep | jq -sc 'map(select(.kind == "load") | .run)')" '[0,1]'
    same "$(irstep show two.irstep last | "$MLIR_OPT")" "$(cat out.txt)"
}

@test "a program that loads MLIR with dlopen, with several pass managers and contexts" {
    cat >two.mlir <<'EOS'
func.func @first(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %twin = arith.constant 0 : i32
  %sum = arith.addi %x, %twin : i32
  %kept = arith.muli %sum, %x : i32
  %same = arith.addi %kept, %zero : i32
  return %same : i32
}
func.func private @second()
EOS
    local host=("$BUILD/loader" "$BUILD/libhost.so" two.mlir)
    run -0 irstep record -o host.irstep -- "${host[@]}"
    same "$output" "$("${host[@]}")"
    irstep log --json host.irstep >log.json
    same "$(jq -sc 'map(select(.kind == "load") | .run)' log.json)" '[0,1]'
    same "$(jq -sc 'map(select(.kind == "fold") | [.run, .passes]) | unique' log.json)" \
        '[[0,["canonicalize"]],[1,[]]]'
    run -0 irstep diff host.irstep "$(jq 'select(.name == "outside a pass") | .step' log.json)"
    contains "$output" '+  func.func @renamed(%x: i32)'
    contains "$output" '-  func.func private @second()'
    run -0 irstep show host.irstep "$(jq -s 'map(select(.run == 0)) | last | .step' log.json)"
    contains "$output" '%kept = arith.muli %x, %x'
}

@test "a program with no MLIR is refused, with the way to find out more" {
    run -125 irstep record -o none.irstep -- true
    contains "$output" 'loaded no MLIR'
    contains "$output" 'irstep doctor -- true'
}

@test "a probe is not loaded into another build of MLIR, and one with no headers runs unharmed" {
    mkdir -p other/lib
    local library
    library=$(sed -n 's/^MLIR_LIBRARY = //p' "$BUILD/Makefile")
    cp "$library" other/lib/
    printf x >>"other/lib/${library##*/}"
    export LD_LIBRARY_PATH=$PWD/other/lib
    run -125 irstep record -o other.irstep -- "$MLIR_OPT" "$TOUR" --canonicalize
    contains "$output" 'func.func @order_total'
    contains "$output" "needs the headers of that MLIR, and $PWD/other has none"
    run -1 irstep doctor -- "$MLIR_OPT"
    contains "$output" "$PWD/other has none"
    contains "$output" 'irstep probe build PREFIX'
}

@test "doctor finds the libraries of a tool behind a symbolic link" {
    ln -s "$MLIR_OPT" linked-opt
    run -0 irstep doctor -- ./linked-opt
    contains "$output" 'it needs no change'
    contains "$output" 'irstep -- ./linked-opt'
}

@test "doctor tells a ready tool, a script and a stranger apart" {
    run -0 irstep doctor -- "$MLIR_OPT" 'my file.mlir' --canonicalize
    contains "$output" 'it needs no change'
    contains "$output" "irstep -- $MLIR_OPT 'my file.mlir' --canonicalize"
    printf '#!/bin/sh\ntouch ran\n' >script
    chmod +x script
    run -1 irstep doctor -- ./script
    contains "$output" 'It is a script'
    [ ! -e ran ]
    run -1 irstep doctor -- ls
    contains "$output" 'It is not linked with MLIR'
    run -2 irstep doctor -- no-such-tool
    contains "$output" "cannot find the tool 'no-such-tool'"
}

@test "probe build and probe flags name what is wrong with their operand" {
    run -2 irstep probe build "$PWD"
    contains "$output" 'has no shared MLIR library'
    run -2 irstep probe flags 19
    contains "$output" 'from 20 to 22'
}

@test "a second compiler is recorded while the first waits for a reader of its output" {
    seq 5000 | sed 's/.*/func.func private @f&()/' >many.mlir
    run -0 --separate-stderr irstep record -o both.irstep -- sh -c \
        '"$0" many.mlir | { head -c 1 >/dev/null; "$0" "$1" --canonicalize; cat >/dev/null; }' \
        "$MLIR_OPT" "$TOUR"
    same "$output" "$("$MLIR_OPT" "$TOUR" --canonicalize)"
    same "$(irstep log --json both.irstep | jq -sc 'map(.run) | unique')" '[0,1]'
}
