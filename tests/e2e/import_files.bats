#!/usr/bin/env bats
# irstep import, on logs as people paste, pack and damage them.

load helpers

setup() {
    isolate
    cat >in.mlir <<'MLIR'
func.func @pick(%i: i32, %t: tensor<4xf32>, %n: index) -> (f32, tensor<f32>) {
  %blob = arith.constant dense_resource<weights> : tensor<f32>
  %zero = arith.constant 0 : index
  %same = arith.addi %n, %zero : index
  %x = tensor.extract %t[%same] : tensor<4xf32>
  %y = scf.index_switch %n -> f32
  case 2 {
    %minus = arith.negf %x : f32
    scf.yield %minus : f32
  }
  default {
    scf.yield %x : f32
  }
  cf.switch %i : i32, [default: ^join(%x : f32), 7: ^join(%y : f32)]
^join(%result: f32):
  return %result, %blob : f32, tensor<f32>
}
{-# dialect_resources: { builtin: { weights: "0x040000000000803F" } } #-}
MLIR
    compile --mlir-print-ir-before-all --mlir-print-ir-after-all 2>log.txt
}

compile() {
    "$MLIR_OPT" in.mlir --cse --canonicalize --convert-scf-to-cf -o /dev/null "$@"
}

# result [SOURCE]: the steps, the findings and the IR that it imports to.
result() {
    irstep import -o run.irstep "$@" 2>said.txt || { cat said.txt && return 1; }
    grep warning said.txt
    irstep log --json run.irstep | jq -r 'select(.kind == "pass").name'
    irstep why --json run.irstep
    irstep show run.irstep 0
    irstep show run.irstep last
}

# reads_the_same FILTER...: each is a shell command that changes log.txt.
reads_the_same() {
    local expected filter
    expected=$(result <log.txt)
    for filter; do
        echo "$filter"
        same "$(bash -c "$filter" <log.txt | result)" "$expected"
    done
}

# failing_log FLAG...
failing_log() {
    command_of invalid-same-block
    run ! "${COMMAND[@]}" "$@"
    echo "$output" >log.txt
}

@test "a pasted log reads as the plain one" {
    reads_the_same "sed 's/^ *//'" "sed 's/^  */ /'" "sed 's/ /\xc2\xa0/g'" \
        "sed 's/^/    /'" "sed 's/^/> /; s/ $//'" 'sed G' "tr '\n' '\r'" "sed 's/$/\r\r/'" \
        "sed 's/%/\xe2\x80\x8b%/g'" "sed 's/ = /\t= /'" 'unexpand --first-only -t4'
}

@test "terminal escapes of every form are dropped" {
    reads_the_same "sed 's/.*/\x1b[31m&\x1b(B\x1b[m/'" "sed 's/.*/\x1b[38:5:9m&\x1b[m\x0f\x1b[K/'" \
        "sed 's/arith/\x1b]8;;file:a\x1b~&\x1b]8;;\x07/g' | tr '~' '\134'" \
        "sed 's/^/\x1b_bk;t=1\x07\x1b7\x1b[2 q/'"
}

# shellcheck disable=SC2016
MARGINS=('cat -n' 'grep -n ""' 'grep -n -A 99 "IR Dump\|error"'
    'awk "{ printf \"%-6d%s\n\", NR * 9, \$0 }"' 'awk "{ print \"[\" NR * 0.37 \"s] \" \$0 }"'
    'awk "{ printf \"%s0102 03:04:05.6 %5d %s.cc:%d] %s\n\", NR % 2 ? \"I\" : \"W\", NR * 77,
        NR % 3 ? \"a\" : \"pass_runner\", NR, \$0 }"')

@test "a margin may change its width, and stands before the first error too" {
    reads_the_same "${MARGINS[@]}"
    failing_log --mlir-print-ir-after-failure
    reads_the_same "${MARGINS[@]}"
    same "$(sqlite3 run.irstep 'SELECT DISTINCT file FROM diagnostics')" \
        "$INPUTS/invalid-same-block.mlir"
}

@test "gzip, zstd and UTF-16 are read from a pipe and from a tree" {
    yes 'other output, with 𝛑' | head -n 9000 | cat - log.txt >long.txt
    mv long.txt log.txt
    reads_the_same gzip zstd 'iconv -t UTF-16' 'iconv -t UTF-16 | gzip' \
        "sed '1s/^/\xef\xbb\xbf/' | iconv -t UTF-16BE | dd bs=1001 status=none"
    compile --mlir-print-ir-after-all --mlir-print-ir-tree-dir=tree
    expected=$(result tree)
    gzip tree/*/0_*
    zstd -q --rm tree/*/1_*
    last=$(echo tree/*/2_*)
    iconv -t UTF-16 -o wide "$last" && mv wide "$last"
    same "$(result tree)" "$expected"
    : >"$last"
    contains "$(result tree)" "$last:1: this dump is cut short"
}

@test "bytes that cannot be read are refused with the cause" {
    run -2 irstep import -o run.irstep <(iconv -t UTF-16LE log.txt)
    contains "$output" 'read as UTF-8, or as UTF-16 after a byte order mark'
    run -2 irstep import -o run.irstep <(LC_ALL=C sed 's/ /\xa0/g' log.txt)
    contains "$output" ':1: this line is not valid UTF-8'
    run -2 irstep import -o run.irstep <(tar cz log.txt)
    contains "$output" 'unpack it first'
    run -2 irstep import -o run.irstep <(seq 99999 | cat log.txt - | gzip | head -c 90000)
    contains "$output" 'truncated gzip'
    contains "$output" 'has only the first 4 steps'
}

@test "a stray byte in other output costs no dump, and its encoding is named" {
    expected=$(result log.txt)
    printf 'ok\ncaf\xe9 ferm\xe9\n' | cat - log.txt >latin.txt
    same "$(result latin.txt | grep -v warning)" "$expected"
    contains "$(cat said.txt)" 'latin.txt:2: this line is not valid UTF-8'
    contains "$(irstep stderr run.irstep)" 'caf\E9 ferm\E9'
    { iconv -t UTF-16 log.txt && printf x; } >odd.txt
    same "$(result odd.txt | grep -v warning)" "$expected"
    contains "$(cat said.txt)" 'is not valid UTF-16LE'
}

@test "a lit test in UTF-16 is refused by the name of its encoding" {
    echo '// RUN: mlir-opt %s --cse' | cat - in.mlir | iconv -t UTF-16 >wide.mlir
    run ! irstep check --run 1 wide.mlir
    contains "$output" 'wide.mlir is in UTF-16LE'
}

@test "wrapped and cut lines are refused at the first, unless forced" {
    for width in 40 60 80; do
        for filter in "fold -w$width" "fold -s -w$width" "cut -c-$width"; do
            for indentation in '' 's/^ *//'; do
                echo "$filter $indentation"
                run -2 irstep import -o run.irstep < <(sed "$indentation" log.txt | $filter)
                contains "$output" 'as if lines were wrapped, cut'
            done
        done
    done
    line=$(grep -n -m1 tensor.extract log.txt | cut -d: -f1)
    sed -i "${line}s/4xf32>/4x.../" log.txt
    run -2 irstep import -o run.irstep log.txt
    contains "$output" "log.txt:$line: the dump is broken here"
    contains "$(result --force log.txt)" 'so the IR may be wrong'
    contains "$(irstep show run.irstep 0)" 'tensor<4x...'
}

@test "other output inside a dump is named" {
    sed -i '4a [3/9] Building foo.o' log.txt
    contains "$(result log.txt)" 'log.txt:5: this line of a dump is no IR'
}

@test "a log that has lost its head or its last locations says so" {
    contains "$(tail -n +5 log.txt | result)" 'input:1: the log starts inside a dump'
    compile --mlir-print-ir-after-all --mlir-print-debuginfo 2>log.txt
    contains "$(head -n -4 log.txt | result)" 'may lack locations or resources'
    contains "$(grep -B999 -m1 '^#loc9 ' log.txt | head -c -4 | result)" 'may lack locations'
}

@test "the step after a lost dump says that it may hold more" {
    compile --mlir-print-ir-after-all 2>&1 | sed '/After Canonicalizer/,/^$/ { /^}/d }' >log.txt
    contains "$(result log.txt)" 'this dump is cut short'
    same "$(sqlite3 run.irstep "SELECT step FROM diagnostics WHERE message LIKE '%other passes%'")" 2
}

@test "MLIR 23's heading for a pass with no flag names the pass" {
    failing_log --mlir-print-ir-after-failure
    name='(anonymous namespace)::Mine<int>'
    sed -i "s/After .* Failed (.*)/After $name Failed: unknown<$name>{a=1}/" log.txt
    irstep import -o run.irstep log.txt
    same "$(irstep why --json run.irstep | jq -r .name)" "$name"
}

@test "each log of a folder is a run, and a broken dump costs only itself" {
    expected=$(result log.txt | sed -n '/^module/,$p')
    mkdir dumps
    sed 's/@pick/@other/; 0,/<4xf32>$/s//<4x/' log.txt >dumps/a.mlir-passes.log
    gzip <log.txt >dumps/b.mlir-passes.log.gz
    cp in.mlir dumps/a-pre-optimization.mlir
    run -0 irstep import -o run.irstep dumps
    contains "$output" 'from 11 dumps in 2 runs'
    contains "$output" 'so its dump is left out'
    contains "$output" '1 other file holds no dump'
    contains "$expected" "$(irstep show run.irstep last)"
    contains "$(irstep show run.irstep 2)" @other
}

@test "a reproducer in the log, as Triton prints it, hides no error" {
    failing_log --mlir-print-ir-before-all --mlir-print-ir-after-failure \
        --mlir-pass-pipeline-crash-reproducer=reproducer.mlir
    sed -i '/error: Failures have been detected/e cat reproducer.mlir; echo' log.txt
    contains "$(cat log.txt)" mlir_reproducer
    for edit in '' '/IR Dump After/,/^$/d'; do
        sed "$edit" log.txt | irstep import -o run.irstep
        same "$(irstep log --json run.irstep | jq -r .kind | xargs)" 'load pass'
        contains "$(irstep why --json run.irstep | jq -r .message)" 'does not dominate'
    done
    run -2 irstep import -o run.irstep < <(sed '/IR Dump/d' log.txt)
    contains "$output" 'Its first error is: operand #0 does not dominate'
}

@test "the config file and a script may be saved or pasted in those ways too" {
    irstep import -o run.irstep log.txt
    mkdir -p "$XDG_CONFIG_HOME/irstep"
    for filter in "tr '\n' '\r'" "sed 's/ /\xc2\xa0/g; s/$/\r/'" 'iconv -t UTF-16'; do
        printf '# mine\nset term-limit 57\n' | bash -c "$filter" >"$XDG_CONFIG_HOME/irstep/config"
        printf '# mine\nset split on\nset\n' | bash -c "$filter" >script
        run -0 irstep --batch -x script run.irstep
        contains "$(tr -s ' ' <<<"$output")" 'term-limit 57'
        contains "$(tr -s ' ' <<<"$output")" 'split on'
    done
    printf 'set split on\0\nset\n' >script
    run -2 irstep --batch -x script run.irstep
    contains "$output" 'script:1:'
    printf 'set split on\nset debugger d\xe9bogueur\n' >script
    run -2 irstep --batch -x script run.irstep
    contains "$output" 'script:2: this line is not valid UTF-8'
    run -2 irstep --batch -x . run.irstep
    contains "$output" 'Is a directory'
}
