#!/usr/bin/env bats
# Seeded random edits: with incremental checks alone, every step's IR is the compiler's, and every
# verdict is that of full checks. SCRAMBLE_SEEDS runs more.

load helpers
load patched

STEPS=40

setup() {
    isolate
    printf 'func.func @f(%%x: i32) {\n"x.anchor"() : () -> ()\n"x.end"() : () -> ()\n}\n' >start.mlir
}

# scramble SEED CHECK: records it, and prints what the compiler had after each step.
scramble() {
    irstep record -o "$2.irstep" --check="$2" --keep-loops start.mlir -o /dev/null \
        --allow-unregistered-dialect --verify-each=false --load-pass-plugin="$BUILD/libscramble.so" \
        --pass-pipeline="builtin.module(scramble{seed=$1 steps=$STEPS})"
}

# Numbers values as they appear in each function, and drops what only one printer has.
normalize() {
    awk '
        /builtin.module/ || /^}\) : \(\) -> \(\)$/ && module { module = !module; next }
        /stands in for/ { next }
        /func.func/ { split("", number); count = 0 }
        {
            sub(/^ +/, ""); sub(/ *\/\/.*/, ""); gsub(/\^bb[0-9]+/, "^")
            for (line = ""; match($0, /%[a-z0-9]+/); $0 = substr($0, RSTART + RLENGTH)) {
                name = substr($0, RSTART, RLENGTH)
                if (!(name in number)) number[name] = ++count
                line = line substr($0, 1, RSTART) number[name]
            }
            if (line $0 != "" && line $0 != "^:") print line $0
        }'
}

# bats test_tags=once
@test "random edits of ops, blocks and regions are mirrored and judged exactly" {
    local seed step verdicts=''
    for seed in $(seq "${SCRAMBLE_SEEDS:-8}"); do
        echo "seed $seed"
        scramble "$seed" incremental | normalize >truth.txt
        for step in $(seq $STEPS); do
            irstep show --generic incremental.irstep "$step"
        done | normalize | diff truth.txt -
        scramble "$seed" full >/dev/null
        same "$(irstep log --json incremental.irstep | jq -c '[.step, .verdict]')" \
            "$(irstep log --json full.irstep | jq -c '[.step, .verdict]')"
        verdicts+=$(irstep log --json full.irstep | jq .verdict)
    done
    contains "$verdicts" $'"invalid"\n"valid"'
}
