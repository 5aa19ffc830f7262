#include "history/import/passes.h"

#include "history/import/diagnostics.h"
#include "history/import/module.h"

static const char UNKNOWN_PASS[] = "(not in the log)";

/* A pass as a heading gives it. */
struct ImportPass {
    const char *name, *op_name, *symbol;
    bool has_step;
    uint64_t serial;
};

struct ImportPasses {
    ImportSink sink;
    ImportModule module;
    const char *source;
    IrArena arena;
    GPtrArray *failed; /* ImportDump: held back, since their diagnostics may be yet to come */
    bool has_run, has_after_dumps, has_failure, has_result;
};

static void free_dump(void *dump) {
    import_dump_free(dump);
}

ImportPasses *import_passes_new(HistoryRecorder *recorder) {
    ImportPasses *passes = g_new0(ImportPasses, 1);
    passes->failed = g_ptr_array_new_with_free_func(free_dump);
    import_sink_init(&passes->sink, recorder);
    return passes;
}

void import_passes_begin(ImportPasses *passes, const char *source) {
    if (passes->module.root)
        import_module_clear(&passes->module);
    import_module_init(&passes->module, &passes->sink);
    passes->source = source;
    passes->has_run = passes->has_after_dumps = passes->has_failure = passes->has_result = false;
}

void import_passes_free(ImportPasses *passes) {
    if (!passes)
        return;
    if (passes->module.root)
        import_module_clear(&passes->module);
    import_sink_clear(&passes->sink);
    g_ptr_array_unref(passes->failed);
    ir_arena_release(&passes->arena, (IrArena){0});
    g_free(passes);
}

bool import_passes_want_result(const ImportPasses *passes) {
    return !passes->has_after_dumps && !passes->has_result;
}

static void begin_frame(ImportPasses *passes, WireFrameKind kind, const ImportPass *pass,
                        const ImportOp *op) {
    ImportSink *sink = &passes->sink;
    uint32_t name = import_name(sink, pass->name);
    IMPORT_SEND(sink, WIRE_FRAME_BEGIN, ir_slice(""), kind, name,
                kind == WIRE_FRAME_PASS ? name : 0, op->id, import_name(sink, pass->op_name),
                import_name(sink, pass->symbol));
}

static void end_frame(ImportPasses *passes, bool failed) {
    IMPORT_SEND(&passes->sink, WIRE_FRAME_END, ir_slice(""),
                failed ? WIRE_OUTCOME_FAILURE : WIRE_OUTCOME_SUCCESS);
}

/* Sends the edits that are waiting. */
static void send_step(ImportPasses *passes, WireStepKind kind, const ImportPass *pass,
                      const ImportOp *op) {
    ImportSink *sink = &passes->sink;
    uint32_t rule = import_rule(sink, kind, pass->name, pass->op_name);
    IMPORT_SEND(sink, WIRE_STEP, ir_builder_edits(sink->builder), rule, op->id,
                import_name(sink, *pass->symbol ? pass->symbol : op->symbol), op->location.file,
                op->location.line, op->location.column, 0, WIRE_UNCHECKED, 0, 0, 0, 0,
                (uint32_t)ir_op_count(ir_builder_ir(sink->builder)), sink->nodes);
    ir_builder_next_step(sink->builder);
}

static void load(ImportPasses *passes, const ImportOp *op, ImportOutput *output) {
    if (!passes->has_run)
        begin_frame(passes, WIRE_FRAME_RUN,
                    &(ImportPass){.name = passes->source, .op_name = IMPORT_MODULE},
                    passes->module.root);
    passes->has_run = true;
    if (output)
        import_record_output(&passes->sink, output, op);
    send_step(passes, WIRE_STEP_LOAD,
              &(ImportPass){.name = passes->source, .op_name = op->name, .symbol = ""}, op);
}

static void step(ImportPasses *passes, ImportPass *pass, const ImportOp *op, ImportOutput *output,
                 bool failed) {
    begin_frame(passes, WIRE_FRAME_PASS, pass, op);
    if (output)
        import_record_output(&passes->sink, output, op);
    send_step(passes, WIRE_STEP_PASS, pass, op);
    end_frame(passes, failed);
    pass->has_step = true;
}

static const char *keep(ImportPasses *passes, const char *text) {
    return ir_arena_string(&passes->arena, ir_slice(text ? text : ""));
}

static ImportPass *new_pass(ImportPasses *passes, const char *name, const ImportDump *dump,
                            const ImportOp *op) {
    ImportPass *pass = ir_arena_alloc(&passes->arena, sizeof *pass);
    bool is_named = dump && dump->op_name;
    *pass = (ImportPass){.name = keep(passes, name),
                         .op_name = keep(passes, is_named ? dump->op_name : op->name),
                         .symbol = keep(passes, is_named ? dump->symbol : op->symbol),
                         .serial = passes->module.dump_count};
    return pass;
}

static int by_serial(const void *left, const void *right) {
    uint64_t one = (*(ImportOp *const *)left)->running->serial;
    uint64_t other = (*(ImportOp *const *)right)->running->serial;
    return (one > other) - (one < other);
}

/* The ops from `top` down on which a pass began whose result has not been seen, oldest first. */
static GPtrArray *running_ops(ImportOp *top) {
    GPtrArray *ops = g_ptr_array_new();
    for (ImportOp *op = top; op; op = import_walk(top, op, true))
        if (op->running)
            g_ptr_array_add(ops, op);
    g_ptr_array_sort(ops, by_serial);
    return ops;
}

/* The symbols from below `top` down to `op`. */
static char *path_of(const ImportOp *top, const ImportOp *op) {
    GString *path = g_string_new("");
    for (; op != top; op = import_parent(op))
        g_string_append_printf(path, "%s %s\n", op->name, op->symbol);
    return g_string_free(path, FALSE);
}

/* In a log of dumps from before each pass, a module's dump is the first to show what the last
 * pass did to each function. Those become steps of their own. */
static void finish_inner_passes(ImportPasses *passes, ImportOp *old, ImportOp *tree,
                                ImportText *text, const ImportDump *dump) {
    g_autoptr(GPtrArray) inner = running_ops(old);
    g_ptr_array_remove(inner, old);
    if (inner->len == 0)
        return;
    g_autoptr(GHashTable) parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (ImportOp *op = tree; op; op = import_walk(tree, op, true))
        if (import_is_scope(op))
            g_hash_table_insert(parts, path_of(tree, op), op);
    for (guint i = 0; i < inner->len; i++) {
        ImportOp *op = inner->pdata[i];
        g_autoptr(GPtrArray) within = running_ops(op);
        ImportPass *pass = g_steal_pointer(&op->running);
        g_autofree char *path = path_of(old, op);
        const ImportOp *part = g_hash_table_lookup(parts, path);
        /* Replacing an op frees those inside it, and some of them are still to come. */
        if (part && within->len == 1) {
            ImportOp *later = import_parse(text, dump, part->first_line, part->last_line);
            import_module_replace(&passes->module, op, later);
            op = later;
        }
        if (ir_builder_edits(passes->sink.builder).size || !pass->has_step)
            step(passes, pass, op, NULL, false);
    }
}

static ImportPass *running_around(const ImportOp *op) {
    while (op && !op->running)
        op = import_parent(op);
    return op ? op->running : NULL;
}

/* What such a dump shows is the work of the pass that began last on its op, or around it. */
static void take_earlier_state(ImportPasses *passes, ImportDump *dump, ImportOp *old,
                               ImportOp *tree) {
    ImportModule *module = &passes->module;
    bool is_new = !old || (old == module->root && module->is_placeholder);
    bool ends_pass = old && old->running;
    ImportPass *pass = running_around(old ? old : module->root);
    bool changed = import_module_replace(module, old, tree);
    if (pass && (changed || (!pass->has_step && (ends_pass || !passes->has_after_dumps))))
        step(passes, pass, tree, &dump->output, false);
    else if (is_new && (changed || !passes->has_run))
        load(passes, tree, &dump->output);
    else if (ir_builder_edits(passes->sink.builder).size)
        step(passes, new_pass(passes, UNKNOWN_PASS, NULL, tree), tree, &dump->output, false);
    else
        import_record_output(&passes->sink, &dump->output, tree);
    if (dump->moment == IMPORT_BEFORE)
        tree->running = new_pass(passes, dump->pass, dump, tree);
}

static void take_dump(ImportPasses *passes, ImportDump *dump) {
    g_autoptr(ImportText) text = import_text_new(&passes->sink, dump);
    ImportOp *tree = import_parse(text, dump, 0, dump->lines->len - 1);
    ImportOp *old = import_module_find(&passes->module, dump, tree);
    tree->folder = dump->folder;
    if (old)
        finish_inner_passes(passes, old, tree, text, dump);
    if (dump->moment == IMPORT_BEFORE || dump->moment == IMPORT_RESULT) {
        take_earlier_state(passes, dump, old, tree);
        return;
    }
    if (!passes->has_run)
        load(passes, passes->module.root, NULL);
    import_module_replace(&passes->module, old, tree);
    step(passes, new_pass(passes, dump->pass, dump, tree), tree, &dump->output,
         dump->moment == IMPORT_FAILED);
}

static void take_failed_dumps(ImportPasses *passes, ImportOutput *since) {
    if (passes->failed->len == 0)
        return;
    if (since)
        import_assign_output(since, passes->failed);
    for (guint i = 0; i < passes->failed->len; i++)
        take_dump(passes, passes->failed->pdata[i]);
    g_ptr_array_set_size(passes->failed, 0);
}

void import_passes_add(ImportPasses *passes, ImportDump *dump) {
    passes->has_after_dumps |= dump->moment == IMPORT_AFTER;
    passes->has_result = dump->moment == IMPORT_RESULT;
    passes->has_failure |= dump->moment == IMPORT_FAILED;
    dump->is_top_level |= dump->moment == IMPORT_RESULT;
    if (dump->is_top_level)
        take_failed_dumps(passes, NULL);
    if (dump->moment == IMPORT_FAILED) {
        g_ptr_array_add(passes->failed, dump);
    } else {
        take_dump(passes, dump);
        import_dump_free(dump);
    }
}

static bool shows_crash(const ImportOutput *output) {
    return strstr(output->text->str, "PLEASE submit a bug report") ||
           strstr(output->text->str, "Stack dump:\n");
}

/* MLIR says this when it writes a crash reproducer. */
static bool shows_failure(const ImportOutput *output) {
    return strstr(output->text->str, "Failures have been detected while processing an MLIR pass");
}

/* With no dump after it, a pass is a step that changes nothing, and says why. */
static void finish_unseen(ImportPasses *passes, ImportOp *op, ImportOutput *output, bool failed) {
    ImportDiagnostic remark = {
        .severity = WIRE_REMARK,
        .message = g_strdup("the log has no dump after this pass, so its changes are not shown")};
    g_array_append_val(output->diagnostics, remark);
    step(passes, op->running, op, output, failed);
}

bool import_passes_end(ImportPasses *passes, ImportOutput *rest) {
    bool crashed = shows_crash(rest);
    take_failed_dumps(passes, crashed ? NULL : rest);
    ImportOp *root = passes->module.root;
    g_autoptr(GPtrArray) unseen = running_ops(root);
    ImportOp *last = unseen->len ? g_ptr_array_steal_index(unseen, unseen->len - 1) : NULL;
    ImportOutput none;
    import_output_init(&none);
    for (guint i = 0; i < unseen->len; i++)
        if (!((ImportOp *)unseen->pdata[i])->running->has_step)
            finish_unseen(passes, unseen->pdata[i], &none, false);
    import_output_clear(&none);
    bool last_failed = last && !passes->has_failure && shows_failure(rest);
    passes->has_failure |= last_failed;
    if (crashed)
        begin_frame(passes, WIRE_FRAME_PASS,
                    last ? last->running : new_pass(passes, UNKNOWN_PASS, NULL, root),
                    last ? last : root);
    else if (last && (last_failed || !last->running->has_step))
        finish_unseen(passes, last, rest, last_failed);
    import_record_output(&passes->sink, rest, root);
    if (crashed)
        history_recorder_crash(passes->sink.recorder,
                               &(HistoryDeath){.status = HISTORY_UNKNOWN_STATUS});
    else
        end_frame(passes, passes->has_failure);
    return crashed || passes->has_failure;
}
