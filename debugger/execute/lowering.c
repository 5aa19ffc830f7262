#include "debugger/execute/lowering.h"

#include "debugger/execute/guarded_op.h"

#define VERIFICATION "generate-runtime-verification{verbose-level=0}"
#define HAS(dialects) "\"(" dialects ")\\."
/* What an earlier stage may bring in counts as well. */
#define HAS_TENSORS "tensor<"
#define HAS_BUFFERS HAS_TENSORS "|memref<"

#define SCRIPTED_OPS HAS("linalg") "(pack|unpack|softmax)\""

const char lowering_script[] =
    "!any = !transform.any_op\n"
    "!pack = !transform.op<\"linalg.pack\">\n"
    "!unpack = !transform.op<\"linalg.unpack\">\n"
    "module attributes {transform.with_named_sequence} {\n"
    "transform.named_sequence @irstep_lower(%root: !any {transform.readonly}) {\n"
    "%p = transform.structured.match ops{[\"linalg.pack\"]} in %root : (!any) -> !pack\n"
    "transform.structured.lower_pack %p {lowerPadLikeWithInsertSlice = false} : (!pack)\n"
    "  -> (!transform.op<\"tensor.pad\">, !transform.op<\"tensor.expand_shape\">,\n"
    "      !transform.op<\"linalg.transpose\">)\n"
    "%u = transform.structured.match ops{[\"linalg.unpack\"]} in %root : (!any) -> !unpack\n"
    "transform.structured.lower_unpack %u {lowerUnpadLikeWithExtractSlice = false} : (!unpack)\n"
    "  -> (!transform.op<\"tensor.empty\">, !transform.op<\"linalg.transpose\">,\n"
    "      !transform.op<\"tensor.collapse_shape\">, !transform.op<\"tensor.extract_slice\">)\n"
    "%s = transform.structured.match ops{[\"linalg.softmax\"]} in %root : (!any) -> !any\n"
    "transform.structured.decompose_interface %s : (!any) -> !any\n"
    "transform.yield } }\n";

typedef enum { ALWAYS, TO_SCALARS, IF_VERIFIED } Purpose;

static const struct {
    Purpose purpose;
    const char *sign; /* in the program */
    const char *passes;
} STAGES[] = {
    {TO_SCALARS, HAS("tosa"),
     "tosa-to-scf,func.func(tosa-to-linalg-named,tosa-to-linalg),"
     "tosa-to-arith{include-apply-rescale},tosa-to-tensor"},
    {TO_SCALARS, HAS("arith|math") "(?!constant).*tensor<", "convert-elementwise-to-linalg"},
    {TO_SCALARS, "(mod|div) [^1-9]|linearize_index", "lower-affine"},
    {ALWAYS, SCRIPTED_OPS,
     "transform-preload-library{transform-library-paths=" LOWERING_SCRIPT_FILE "},"
     "transform-interpreter{entry-point=irstep_lower}"},
    {IF_VERIFIED, HAS_TENSORS "|" HAS("linalg"), VERIFICATION},
    {ALWAYS, HAS("vector") "mask\"", "func.func(lower-vector-mask)"},
    {ALWAYS, HAS_TENSORS,
     "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops}"},
    {ALWAYS, HAS("bufferization"), "convert-bufferization-to-memref"},
    {ALWAYS, HAS_TENSORS "|" HAS("linalg"), "convert-linalg-to-loops"},
    {ALWAYS, HAS("memref") "realloc", "expand-realloc"},
    {ALWAYS, HAS_BUFFERS "|" HAS("affine"), "lower-affine"},
    {IF_VERIFIED, HAS_BUFFERS, VERIFICATION},
    {ALWAYS, HAS("vector") "multi_reduction", "func.func(lower-vector-multi-reduction)"},
    {ALWAYS, HAS("vector") "(transfer|print.*vector<)", "convert-vector-to-scf"},
    {ALWAYS, HAS("memref|tensor") "reshape", "memref-expand"},
    {ALWAYS, HAS_BUFFERS, "expand-strided-metadata"},
    {ALWAYS, HAS("math") "[if]powi", "convert-math-to-funcs"},
    {ALWAYS, HAS("complex"), "convert-complex-to-standard"},
    {ALWAYS, "", "lower-affine,convert-scf-to-cf"},
    {ALWAYS, HAS("math|tosa|complex"), "convert-math-to-llvm,convert-math-to-libm"},
    {ALWAYS, "vector<|" HAS("vector"), "convert-vector-to-llvm{force-32bit-vector-indices=false}"},
    {ALWAYS, "", "convert-to-llvm,reconcile-unrealized-casts"},
};

static char *pipeline_flag(const char *passes) {
    return g_strdup_printf("--pass-pipeline=builtin.module(%s)", passes);
}

static char *choose(const char *generic, unsigned purposes) {
    g_autoptr(GString) passes = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(STAGES); i++)
        if ((purposes & (1U << STAGES[i].purpose)) &&
            g_regex_match_simple(STAGES[i].sign, generic, G_REGEX_RAW, 0))
            g_string_append_printf(passes, "%s%s", passes->len ? "," : "", STAGES[i].passes);
    return passes->len ? pipeline_flag(passes->str) : NULL;
}

char *lowering_to_scalars(const char *generic) {
    return choose(generic, 1U << TO_SCALARS);
}

char *lowering_to_llvm(const char *generic, bool verified) {
    return choose(generic, (1U << ALWAYS) | (1U << (verified ? IF_VERIFIED : TO_SCALARS)));
}

/* MLIR makes a transpose of a permutation only if it is one of the innermost dimensions. */
static bool has_leftover_transposition(GuardedOp *guarded, int rank) {
    g_auto(GStrv) lanes = guarded_read_permutation(guarded);
    int first_inner = rank - (int)g_strv_length(lanes);
    bool is_transposed = false;
    bool has_outer = false;
    int previous = -1;
    for (char **lane = lanes; *lane; lane++) {
        if (**lane != 'd')
            continue;
        int dimension = (int)g_ascii_strtoll(*lane + 1, NULL, 10);
        is_transposed |= dimension < previous;
        has_outer |= dimension < first_inner;
        previous = dimension;
    }
    return is_transposed && has_outer;
}

const char *lowering_own_fault(const char *generic) {
    enum { MASKER = 1, ATTRIBUTES, READ_INDICES, WRITE_INDICES, MASKS, STRIDE };
    g_auto(GStrv) parts = g_regex_split_simple("(\"vector\\.mask\".*\n.*|)\"vector\\.transfer_\\w+"
                                               "\"(.*array<i32: 1, (\\d+), (\\d+), (\\d)>.*)",
                                               generic, G_REGEX_RAW, 0);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1);
    for (guint i = 0, count = g_strv_length(parts); i + MASKS < count; i += STRIDE) {
        GuardedOp guarded = {
            .program = generic, .texts = texts, .attributes = parts[i + ATTRIBUTES]};
        int rank = (int)MAX(g_ascii_strtoll(parts[i + READ_INDICES], NULL, 10),
                            g_ascii_strtoll(parts[i + WRITE_INDICES], NULL, 10));
        if ((*parts[i + MASKER] || *parts[i + MASKS] == '1') &&
            has_leftover_transposition(&guarded, rank))
            return "convert-vector-to-scf misplaces the mask of a transfer that transposes outer "
                   "dimensions";
    }
    return NULL;
}

char *lowering_verification(void) {
    return pipeline_flag(VERIFICATION);
}

GStrv lowering_parse(const char *text, GError **error) {
    GStrv flags = NULL;
    g_autoptr(GError) cause = NULL;
    if (*text != '-') {
        flags = g_new0(char *, 2);
        flags[0] = g_str_has_prefix(text, "builtin.module(")
                       ? g_strconcat("--pass-pipeline=", text, NULL)
                       : pipeline_flag(text);
    } else if (!g_shell_parse_argv(text, NULL, &flags, &cause)) {
        error_set(error, ERROR_USAGE, "--lower: %s", cause->message);
    }
    return flags;
}
