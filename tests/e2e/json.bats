#!/usr/bin/env bats
# Every answer is data, and docs/json.md describes it.

load helpers

setup() {
    isolate
    record_input invalid-same-block
}

# answer QUESTION FILTER [ARGUMENT...]
answer() {
    irstep "$1" --json run.irstep "${@:3}" | jq -c "$2"
}

@test "every question takes --json, and the manual names each field" {
    cp "$ROOT/examples/tour.mlir" .
    irstep record -o tour.irstep tour.mlir --convert-scf-to-cf --canonicalize >/dev/null
    irstep replay --batch -ex 'note read me' run.irstep >/dev/null
    local line words field
    for line in 'why run' 'why run --markdown' 'findings run' 'verify run' 'blame run' \
        'blame run faulty.use 0' 'became run faulty.a' 'whynot run faulty.a' 'stats run' 'stderr run' \
        'notes run' 'info run faulty.use' 'info tour @order_total' 'info tour cf.cond_br --step 2' \
        'cfg run @main' 'dominators run @main' 'outline run' 'sources tour' 'sources tour tour.mlir' \
        'passes run' 'log run --grep .' 'show run 1' 'diff run 1' 'compare run tour.irstep' \
        'attempts tour' 'profile tour' 'coverage tour' 'repro run --no-run' 'reduce run --yes'; do
        read -ra words <<<"$line"
        irstep "${words[0]}" --json "${words[1]}.irstep" "${words[@]:2}" >rows.json
        [ -s rows.json ] || { echo "no row for: $line" && false; }
        cat rows.json >>all.json
    done
    irstep export --json cfg run.irstep >>all.json
    irstep doctor --json -- "$MLIR_OPT" >>all.json
    for field in $(jq -r 'del(.facts, .finding.facts, .dialects) | .. | objects | keys[]' all.json | sort -u); do
        grep -qF "\`$field\`" "$ROOT/docs/json.md" || { echo "not described: $field" && false; }
    done
}

@test "a finding has its C++ line, and findings has the same row without the notes" {
    same "$(answer why '[.number, .name, .cxx.function != null, .source.text, .source.caret]')" \
        '[1,"UseBeforeDef",true,"%made = faulty.a %x : (i32) -> i32",8]'
    same "$(answer findings .)" "$(answer why 'del(.notes)')"
}

@test "show and diff give their text, and the steps as data" {
    same "$(irstep show --json run.irstep 1 | jq -j .text)" "$(irstep show run.irstep 1)"
    same "$(answer diff '[.from.step, .to.name, .errors[0].message]' 1)" \
        '[0,"UseBeforeDef","operand #0 does not dominate this use"]'
    contains "$(irstep diff run.irstep 1)" "$(irstep diff --json run.irstep 1 | jq -j .diff)"
}

@test "info and verify say which use is not dominated" {
    same "$(answer info '.operands[0] | [.type, .definition.op, .definition.dominates]' faulty.use)" \
        '["i32","faulty.b",false]'
    same "$(answer verify '[.verdict, .notes[0].ir]')" \
        '["invalid","%user = faulty.use %0 : (i32) -> i32"]'
    same "$(answer verify '[.verdict, .notes]' --step 0)" '["valid",[]]'
}

@test "cfg gives each block's edges and dominator" {
    cat >loop.mlir <<'END'
func.func @f(%go: i1) {
  cf.br ^head
^head:
  cf.cond_br %go, ^head, ^exit
^exit:
  return
}
END
    irstep record -o run.irstep loop.mlir --cse >/dev/null
    same "$(answer cfg '[.block, .successors, .dominator]' @f | tail -n 2)" \
        '["head",["head","exit"],"bb1"]
["exit",[],"head"]'
}

@test "info --full lifts the bound on lists" {
    {
        echo 'func.func @f(%x: i8) -> tensor<60xi8> {'
        echo "%all = tensor.from_elements $(yes %x | head -n 60 | paste -sd,) : tensor<60xi8>"
        echo 'return %all : tensor<60xi8> }'
    } >wide.mlir
    irstep record -o run.irstep wide.mlir --cse >/dev/null
    same "$(answer info '[.operand_count, (.operands | length)]' %all)" '[60,50]'
    same "$(answer info '[.operand_count, (.operands | length)]' %all --full)" '[60,60]'
}

@test "notes lists in the shell what the prompt stored" {
    irstep replay --batch -ex step -ex 'note it goes wrong here' run.irstep >/dev/null
    same "$(answer notes .)" '{"step":1,"text":"it goes wrong here"}'
    same "$(irstep notes run.irstep)" 'step 1    it goes wrong here'
}

@test "a check that cannot judge ends with an error, which has no kind" {
    run -125 --separate-stderr irstep check --json -- true
    same "$(jq -c '[(.error | test("nothing was recorded")), has("kind"), .kind]' <<<"$output")" '[true,true,null]'
    echo 'func.func private @f()' >in.mlir
    run -125 --separate-stderr irstep check --json --execute in.mlir --cse
    contains "$(jq -r .error <<<"$output")" 'nothing could be run'
}

@test "an error is one object, with the candidates for an ambiguous op" {
    irstep record -o run.irstep "$ROOT/examples/tour.mlir" --cse >/dev/null
    run -2 --separate-stderr irstep info --json run.irstep arith.addi
    same "$(jq -c '[.candidate_count, ([.candidates[].op] | unique)]' <<<"$output")" '[3,["arith.addi"]]'
    same "$(answer info .op "$(jq '.candidates[0].op_id' <<<"$output")")" '"arith.addi"'
    local line words
    for line in 'why absent.irstep' 'show run.irstep 99' 'log run.irstep --al1' 'doctor absent-opt'; do
        read -ra words <<<"$line"
        run -2 --separate-stderr irstep "${words[0]}" --json "${words[@]:1}"
        same "$(jq -c keys <<<"$output")" '["error","kind"]'
    done
}

@test "doctor says how it reaches the tool" {
    run -0 irstep doctor --json -- "$MLIR_OPT"
    same "$(jq -c '[.ready, .mlir[0].way]' <<<"$output")" '[true,"shared"]'
    run -1 irstep doctor --json -- /bin/true
    same "$(jq -c '[.ready, .mlir]' <<<"$output")" '[false,[]]'
}

@test "reduce gives its test as data, also when it cannot be written" {
    run -1 --separate-stderr irstep reduce --json --yes -j1 -o /dev/full run.irstep
    same "$(jq -c '[.confirmed, .file, .write_error != null, .finding.kind]' <<<"$output")" \
        '[true,null,true,"invalid-ir"]'
    contains "$(jq -r .text <<<"$output")" "// RUN: $(jq -r .run <<<"$output")"
}

@test "the bug report has the culprit, its change and its input, and a name is never markup" {
    # shellcheck disable=SC2016
    sed 's/@main/@"```<b>@everyone"/' "$INPUTS/invalid-same-block.mlir" >odd.mlir
    command_of invalid-same-block
    run irstep record -o run.irstep -- "${COMMAND[@]/*.mlir/odd.mlir}"
    irstep why --markdown run.irstep >report.md
    cmark report.md >report.html
    contains "$(<report.html)" '<li>Step: <code>1, pattern UseBeforeDef on faulty.a in @```&lt;b&gt;@everyone</code>'
    contains "$(<report.html)" '<li>C++: <code>'
    same "$(grep -o 'class="language-[a-z]*' report.html | cut -d- -f2 | xargs)" 'sh text diff text mlir'
    lacks "$(sed -z 's|<code[^>]*>[^<]*</code>||g' report.html)" everyone
}
