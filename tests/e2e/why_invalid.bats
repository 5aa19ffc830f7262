#!/usr/bin/env bats
# invalid-ir: who is blamed, and how each kind of invalid IR is explained.

load helpers
load patched
load findings

setup() {
    isolate
}

@test "a use before its definition blames the pattern, with source lines and carets" {
    explain invalid-same-block
    found "error invalid-ir pattern UseBeforeDef faulty.a"
    says "operand #0 does not dominate this use" "operand defined here (op in the same block)" \
        "is defined 1 op after its use" "the definition was created by step 1" \
        "invalid-same-block.mlir:5:" "| %made = faulty.a %x" "|         ^" "stays invalid"
}

@test "every violation is listed, where MLIR stops at the first" {
    explain invalid-two-uses
    same "$(field '[.notes[].message | select(startswith("operand #"))] | length')" 2
}

@test "across blocks it shows the path around the definition and the common dominator" {
    explain invalid-across-blocks
    found "error invalid-ir pattern DefineInBranch faulty.a"
    says "is defined in ^left, and used in ^join" "entry -> ^right -> ^join" \
        "the nearest block that dominates both is the entry block"
}

@test "a block argument and a value of a child region keep MLIR's notes" {
    explain invalid-block-argument
    says "operand defined as a block argument (block #1 in the same region)" \
        "the block comes from the input"
    explain invalid-out-of-region
    says "operand defined here (op in a child region)" "cannot be seen outside it"
}

@test "structural errors are explained" {
    explain invalid-missing-terminator
    says "ends with faulty.use, which is no terminator" "it ended with func.return, which step 1"
    explain invalid-op-after-terminator
    says "func.return must end its block, but has 1 op after it" "faulty.b follows the terminator"
    explain invalid-branch-other-region
    says "a branch cannot leave region #0 of scf.execute_region"
    explain invalid-entry-predecessor
    says "is the entry block of region #0 of func.func @main"
    explain invalid-across-isolated
    says "which is isolated from above"
}

@test "an op erased with users names each user and the result" {
    if has_assertions; then
        asserted misuse-erase-with-users "pattern EraseWithUsers faulty.a" "to have no uses"
        return
    fi
    explain misuse-erase-with-users
    # The compiler goes on to read freed memory, and may crash of it.
    same "$(grep -v '^error crash' <<<"$SUMMARY" | head -1)" "error invalid-ir pattern EraseWithUsers faulty.a"
    says "was %made, result #0 of faulty.a"
}

@test "a region edge lists its operands beside its inputs, and marks the bad pair" {
    for op in if for while; do
        explain "edge-$op-type"
        found "error invalid-ir pattern WrongType faulty.a"
        says "the edge starts here" "the edge ends here" "source operand"
        grep -E ' : i64 +%.* : i32 +<-- the types differ' <<<"$TEXT"
        explain "edge-$op-count"
        grep -E '\(none\) +%.* : i32 +<-- unpaired' <<<"$TEXT"
    done
}

@test "folds, walks and plain passes are blamed too" {
    if has_assertions; then
        asserted invalid-fold-type "fold  faulty.fold" "incorrect fold result type"
    else
        explain invalid-fold-type
        found "error invalid-ir fold  faulty.fold"
    fi
    explain invalid-walk
    found "error invalid-ir pattern UseBeforeDef faulty.a"
    explain invalid-by-pass
    found "error invalid-ir rewrite faulty-pass faulty.a"
}

@test "IR that is invalid after a commit blames the conversion pattern" {
    explain invalid-after-commit
    found "error invalid-ir pattern UseBeforeDef faulty.a"
    says "(driver commit)" "because it placed the definition or the use"
    explain invalid-commit-symbol
    found "error invalid-ir pattern EraseCallee faulty.a"
    says "because it removed the symbol"
    explain invalid-commit-body
    found "error invalid-ir pattern MissingTerminator faulty.a"
    says "because it last changed the op's body"
}

@test "a pass may have invalid IR while it works, but not hand it to a greedy driver" {
    local input=$INPUTS/legalize-no-pattern.mlir
    explain_file "$input" 'faulty-convert{patterns=AToLegal duplicate=true}'
    same "$SUMMARY" ""
    explain_file "$input" 'faulty-convert{patterns=BToLegal duplicate=true}'
    found "error legalization - - faulty.a"
    explain_file "$input" 'faulty-greedy{patterns=AToB duplicate=true}'
    found "warning invalid-ir rewrite faulty-greedy func.func"
    says "redefinition of symbol"
}

@test "a pass may hand invalid IR to a greedy driver that mends it" {
    cat >in.mlir <<'END'
func.func @f(%x: i32) -> i32 {
  %0 = faulty.b %x : (i32) -> i32
  %1 = faulty.a %0 : (i32) -> i32
  return %1 : i32
}
END
    explain_file in.mlir 'faulty-greedy{patterns=HoistDefinition sink=true}'
    same "$SUMMARY" ""
    same "$(irstep log --json run.irstep | jq -cs 'map(.verdict)[:3]')" '["valid","invalid","valid"]'
    explain_file in.mlir 'faulty-greedy{patterns=HoistDefinition sink=true duplicate=true}'
    same "$SUMMARY" ""
}

@test "a live run has the finding when it pauses on the step, and amends it when the IR heals" {
    command_of invalid-heals
    run -0 irstep --batch -o run.irstep -ex step -ex why -ex step -ex why -- "${COMMAND[@]}"
    same "$(grep -oE '^[a-z]+\[invalid-ir\]|still invalid|it heals' <<<"$output" | paste -sd,)" \
        "error[invalid-ir],still invalid,warning[invalid-ir],it heals"
    contains "$output" "a later step may heal it"
}

@test "invalid IR that heals is a warning that names both steps" {
    explain invalid-heals
    found "warning invalid-ir pattern UseBeforeDef faulty.a"
    says "it heals at step 2 (pattern HoistDefinition on faulty.b)"
}

@test "a pattern that breaks many functions is not reported for each" {
    for i in $(seq 40); do sed "s/@main/@f$i/" "$INPUTS/invalid-heals.mlir"; done >many.mlir
    explain_file many.mlir 'func.func(faulty-greedy{patterns=UseBeforeDef,HoistDefinition})'
    found "warning invalid-ir pattern UseBeforeDef faulty.a"
    says "also breaks the IR at 39 later steps"
}

@test "a nested pass that breaks its parent is blamed with its function" {
    explain parent-dangling-call
    found "error invalid-ir pass faulty-pass func.func"
    says "ran on func.func @main" "has no symbol @missing"
}

@test "a dangling symbol shows its fate and all that refer to it" {
    explain parent-symbol-erased
    says "@helper was erased by step 1" "in func.func @main refers to @helper" \
        "in func.func @other refers to @helper"
    explain parent-symbol-renamed
    says "@helper was renamed by step 1 (pass faulty-pass), to @renamed"
}

@test "an unnamed pattern is known by its root, its benefit and its C++ symbol" {
    explain name-missing
    says "unnamed pattern on faulty.a (benefit 7" "SinkToTerminator"
}

@test "IR that ends invalid is an error although the compiler never verifies it" {
    explain_file "$INPUTS/invalid-same-block.mlir" 'faulty-greedy{patterns=UseBeforeDef}' \
        --verify-each=0
    found "error invalid-ir pattern UseBeforeDef faulty.a"
}
