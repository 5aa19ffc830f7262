#include "debugger/execute/lowering.h"

#include "debugger/execute/guards.h"
#include "debugger/execute/mentions.h"

static const DialectRow SCRIPT = {
    .passes = "transform-preload-library{transform-library-paths=" LOWERING_SCRIPT_FILE "},"
              "transform-interpreter{entry-point=irstep_lower}"};

/* Returns what the row brings, if it is new; else "". */
static const char *add_row(Lowering *lowering, const DialectRow *row) {
    if (!g_hash_table_add(lowering->rows, (void *)row))
        return "";
    if (row->passes && (row->applies || !lowering->stages[row->stage]))
        lowering->stages[row->stage] = row;
    if (row->script) {
        lowering->stages[STAGE_SCRIPT] = &SCRIPT;
        g_string_append(lowering->script, row->script);
    }
    lowering->hides_parallel_loops |= (row->traits & OP_IS_PARALLEL) && row->passes;
    lowering->restates_ops |= row->restate_op != NULL;
    lowering->library = row->library ? row->library : lowering->library;
    lowering->obstacle = row->obstacle ? row->obstacle : lowering->obstacle;
    return row->brings ? row->brings : "";
}

static void add_names(Lowering *lowering, const char *names) {
    g_auto(GStrv) words = g_strsplit(names, " ", -1);
    for (char **name = words; *name; name++)
        for (const DialectRow *row = NULL; (row = dialect_next_named_row(*name, row));)
            add_names(lowering, add_row(lowering, row));
}

static void add_type(Lowering *lowering, const Ir *ir, uint32_t term) {
    static const char *const dialects[] = {"", "vector.", "tensor.", "memref."};
    ValueType type = op_term_type(ir, term);
    add_names(lowering, dialects[type.shape]);
    add_names(lowering, type.is_sparse ? "sparse_tensor." : "");
}

Lowering *lowering_for_symbols(const Ir *ir, const GPtrArray *symbols) {
    Lowering *lowering = g_new(Lowering, 1);
    *lowering =
        (Lowering){.rows = g_hash_table_new(NULL, NULL),
                   .script = g_string_new("module attributes {transform.with_named_sequence} {\n"
                                          "transform.named_sequence @irstep_lower("
                                          "%root: !transform.any_op {transform.readonly}) {\n")};
    g_autoptr(GPtrArray) ops = mentions_distinct_ops(symbols);
    for (guint i = 0; i < ops->len; i++) {
        const IrOp *op = ops->pdata[i];
        for (const DialectRow *row = NULL; (row = dialect_next_row(ir, op, row));)
            add_names(lowering, add_row(lowering, row));
        if (dialect_of(op->form->name) == &dialect_llvm)
            continue;
        for (uint32_t k = 0; k < op->form->result_count; k++)
            add_type(lowering, ir, op->form->result_types[k]);
        for (uint32_t k = 0; op_body(op) && k < op_body(op)->argument_count; k++)
            add_type(lowering, ir, op_body(op)->arguments[k]->type);
    }
    g_string_append(lowering->script, "transform.yield } }\n");
    return lowering;
}

Lowering *lowering_new(const Ir *ir, const IrOp *module) {
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    g_ptr_array_add(roots, (void *)module);
    return lowering_for_symbols(ir, roots);
}

void lowering_free(Lowering *lowering) {
    g_hash_table_unref(lowering->rows);
    g_string_free(lowering->script, TRUE);
    g_free(lowering);
}

bool lowering_has_stages(const Lowering *lowering, DialectStage first, DialectStage end) {
    while (first < end && !lowering->stages[first])
        first++;
    return first < end;
}

bool lowering_sets_apart(const Lowering *lowering, DialectStage stage) {
    const DialectRow *row = lowering->stages[stage];
    return row && (stage < STAGE_FIRST_LATE || stage == STAGE_BUFFERIZE || row->applies);
}

bool lowering_has_other(const Lowering *lowering) {
    for (size_t i = 0; i < STAGE_COUNT; i++)
        if (lowering->stages[i] &&
            (lowering->stages[i]->other_passes || lowering->stages[i]->restate))
            return true;
    return lowering->restates_ops;
}

/* Inner ops go first, and one may take the op around it along. */
static void restate_ops(Emitter *emitter) {
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const IrOp *op = emitter->module; op; op = ir_op_walk(emitter->module, op))
        g_array_append_val(nodes, op->node.id);
    for (guint i = nodes->len; i-- > 0;) {
        Guard guard = {emitter, emitter->ir, .op = ir_op(emitter->ir, guard_value(nodes, i))};
        const DialectRow *row = NULL;
        while (guard.op && (row = dialect_next_row(guard.ir, guard.op, row)) && !row->restate_op) {
        }
        if (row)
            row->restate_op(&guard);
    }
}

void lowering_restate(const Lowering *lowering, Emitter *emitter) {
    for (size_t i = 0; i < STAGE_COUNT; i++)
        if (lowering->stages[i] && lowering->stages[i]->restate)
            lowering->stages[i]->restate(emitter);
    if (lowering->restates_ops)
        restate_ops(emitter);
}

static char *pipeline_flag(const char *passes) {
    return g_strdup_printf("--pass-pipeline=builtin.module(%s)", passes);
}

char *lowering_flag(const Lowering *lowering, LoweringChoice choice) {
    g_autoptr(GString) all = g_string_new(choice.lead);
    for (DialectStage stage = choice.first; stage < choice.end; stage++) {
        const DialectRow *row = lowering->stages[stage];
        const char *passes = NULL;
        if (row)
            passes = choice.is_other && row->other_passes ? row->other_passes : row->passes;
        if (g_strcmp0(passes, DIALECT_VERIFICATION) == 0)
            passes = choice.verification;
        if (passes)
            g_string_append_printf(all, "%s%s", all->len ? "," : "", passes);
    }
    return pipeline_flag(all->str);
}

static GStrv parse_flags(const char *text, GError **error) {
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

GStrv lowering_command(const Tool *tool, const char *text, GError **error) {
    g_auto(GStrv) flags = parse_flags(text, error);
    if (!flags)
        return NULL;
    g_auto(GStrv) recorded = tool_pipeline_command(tool, NULL);
    const char *standard[] = {launch_default_compiler(), TOOL_INPUT, NULL};
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, tool->reads_mlir ? (const char **)recorded : standard);
    g_strv_builder_addv(words, (const char **)flags);
    return g_strv_builder_end(words);
}
