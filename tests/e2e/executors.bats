#!/usr/bin/env bats
# --executor: a command of the user's runs the IR.

load helpers
load miscompile
load lit

setup() {
    isolate
}

THROUGH_C=$ROOT/examples/executor/through_c.py

# executor SCRIPT: makes ./executor, with the IR's path in $1.
executor() {
    printf '#!/bin/bash\n%s\n' "$1" >executor
    chmod +x executor
}

# bats test_tags=once
@test "the manual's executor names the pattern, and passes floats and memrefs" {
    run -1 execute '' --executor "$THROUGH_C" <<'END'
func.func @halve(%m: memref<2xi32>, %scale: f32) -> f32 {
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i32
  %0 = memref.load %m[%c1] : memref<2xi32>
  %1 = arith.divsi %0, %two : i32
  memref.store %1, %m[%c1] : memref<2xi32>
  return %scale : f32
}
END
    contains "$output" 'DivideByShifting on arith.divsi changes what @halve computes'
    contains "$output" 'what it leaves in argument 0 differs, first at [1]'
    run -0 irstep check --execute --strict --executor "$THROUGH_C" input.mlir --canonicalize
    contains "$output" 'ran 1 of 1 function'
}

@test "it may run any dialect, and bisect and repro ask before they run it" {
    cat >in.mlir <<'END'
"mine.func"() ({
^bb0(%x: ui64):
  "mine.effect"() {dead} : () -> ()
  "mine.return"() : () -> ()
}) {sym_name = "f", function_type = (ui64) -> tensor<?xcomplex<f32>>} : () -> ()
END
    # shellcheck disable=SC2016
    executor 'jq -c --arg n "$(grep -c mine.effect "$1")" "{results: [{shape: [1], values: [\$n, 0.1]}]}"'
    miscompile_flags
    irstep record -o run.irstep in.mlir --allow-unregistered-dialect "${FLAGS[@]}" >/dev/null
    run -2 irstep bisect --executor ./executor run.irstep </dev/null
    contains "$output" 'the executor ./executor'
    run -0 irstep bisect --yes --executor ./executor run.irstep
    contains "$output" 'DropMarked on mine.effect changes what @f computes'
    contains "$output" '(1.0, 0.100000001) became (0.0, 0.100000001)'
    mkdir elsewhere && cd elsewhere
    run -0 irstep repro --yes -o test.mlir ../run.irstep
    contains "$output" "the program itself, with:"$'\n'"  $BATS_TEST_TMPDIR/executor"
    run -1 lit
}

# bats test_tags=once
@test "a call that is undefined is discarded, and one that newly crashes is a miscompile" {
    # It keeps its answers back, so a crash loses them.
    cat >executor.py <<'END'
import json, os, sys
is_shifted = "shrsi" in open(sys.argv[1]).read()
answers = []
for line in sys.stdin:
    [x] = json.loads(line)["arguments"][0]["values"]
    if is_shifted and x == 0:
        os.abort()
    answers.append({"undefined": "one"} if x == 1 else {"results": [{"values": [x]}]})
print("\n".join(map(json.dumps, answers)))
END
    run -1 execute '' --executor 'python3 executor.py' < <(divisions half:2)
    contains "$output" 'discarded 1 more'
    contains "$output" 'argument 0: 0 : i32'
    contains "$output" 'after:  it crashes (Aborted)'
}

@test "an executor that fails, or answers wrongly, passes nothing" {
    divisions third:3 >in.mlir
    local script cause
    while IFS='|' read -r script cause; do
        executor "$script"
        run -125 irstep check --execute --executor ./executor in.mlir </dev/null
        contains "$output" "$cause"
    done <<'END'
echo starting >&2; echo 'no such op' >&2; exit 1|the executor cannot run it: no such op
true|fewer lines than there are calls
sed 's/.*/{"results": [{"values": [1]}]}/p'|more lines than there are calls
sed 's/.*/hello/'|it is no JSON
sed 's/.*/{}/'|result 0: it has no "values"
sed 's/.*/{"results": [{"values": [1, 2]}]}/'|it has 2 values for 1 elements
sed 's/.*/{"results": [{"values": [1.5]}]}/'|its value 0 is no i32
sed 's/.*/{"results": [{"shape": [1], "values": [1]}]}/'|a "shape" of rank 0
END
    run -125 irstep check --execute --executor ./missing in.mlir
    contains "$output" "cannot run the executor './missing'"
    run -125 irstep check --execute --executor "'unclosed" in.mlir
    contains "$output" '--executor: '
    run -125 irstep check --executor ./executor in.mlir
    contains "$output" '--executor needs --execute'
}

# bats test_tags=once
@test "reduce and rerun use the recording's executor" {
    divisions third:3 half:2 >input.mlir
    # It knows a division and a shift of the one argument, and notes that it was run.
    cat >executor <<'END'
#!/usr/bin/env python3
import json, re, sys
open(__file__ + ".ran", "a").close()
functions = open(sys.argv[1]).read().split('"func.func"')
for call in map(json.loads, sys.stdin):
    [text] = [each for each in functions if f'sym_name = "{call["function"]}"' in each]
    op, operand = re.search(r'"arith\.(divsi|shrsi)"\(%\w+, (%\w+)\)', text).groups()
    by = int(re.search(operand + r" = .*value = (\d+)", text)[1])
    [x] = call["arguments"][0]["values"]
    print(json.dumps({"results": [{"values": [x >> by if op == "shrsi" else int(x / by)]}]}))
END
    chmod +x executor
    echo faulty-shift >passes
    echo "exec $MLIR_OPT input.mlir --load-pass-plugin=$PLUGIN \"--pass-pipeline=builtin.module(\$(cat passes))\"" >compile
    run -1 irstep check --execute --executor ./executor -o script.irstep -- bash compile
    rm executor.ran
    run -0 irstep --batch -ex 'rerun --yes' script.irstep
    contains "$output" 'still there, at step 1: miscompile'
    rm executor.ran
    echo cse >passes
    run -0 irstep --batch -ex 'rerun --yes' script.irstep
    contains "$output" 'gone: miscompile'
    rm executor.ran
    run -1 execute_with faulty-shift --executor ./executor -o run.irstep < <(divisions third:3 half:2)
    rm executor.ran
    run -0 irstep reduce --yes -o test.mlir run.irstep
    rm executor.ran
    same "$(grep -v '^//' test.mlir | grep -o 'func.func\|arith\.[a-z]*' | xargs)" 'func.func arith.constant arith.divsi'
    run -1 lit
}
