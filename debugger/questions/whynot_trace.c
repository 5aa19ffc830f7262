/* What `whynot --trace` adds. */
#include "debugger/questions/whynot.h"
#include "history/ask/words.h"
#include "ir/escape.h"

static bool get_consent(const QuestionScope *scope, const Launch *launch, GError **error) {
    g_autofree char *quoted = launch_quote(launch->command);
    g_autofree char *command = ir_escape(quoted);
    g_autofree char *directory = ir_escape(launch->directory ? launch->directory : ".");
    g_autofree char *text =
        g_strdup_printf("--trace needs to run this, taken from the recording:\n  %s\nRun it in %s?",
                        command, directory);
    return scope->confirm(scope->context, text) ||
           error_fail(error, "nothing was run; --yes allows it");
}

bool whynot_trace(const QuestionScope *scope, const json_t *arguments, TracePlan plan,
                  const Answer *answer, TraceResult *result, GError **error) {
    g_auto(Launch) launch = {.probes = scope->probes};
    launch_read_recording(&launch, scope->history);
    if (!launch.command || history_is_imported(scope->history))
        return error_fail(error, "this recording holds no command to run");
    if (!data_flag(arguments, "yes") && !get_consent(scope, &launch, error))
        return false;
    plan.history = scope->history;
    plan.launch = &launch;
    plan.progress = scope->progress;
    if (!trace_run(&plan, result, error))
        return false;
    if (result->has_changed)
        answer_say(answer, "a pattern that had declined applied in the rerun, so the compiler has "
                           "changed; record it again");
    if (result->lost)
        answer_say(answer, "%u call%s ran too long, or did not return, and could not be traced",
                   result->lost, history_plural(result->lost));
    return true;
}

static json_t *describe_line(const DecisionLine *line) {
    return DATA_ADD(data_of_cxx_line(&line->at), FIELD("text", data_of_name(line->statement.text)),
                    FIELD("first_line", line->statement.first_line),
                    FIELD("newer", line->is_newer));
}

static json_t *describe_call(const DecisionCall *call) {
    return DATA(FIELD("name", call->name), FIELD("cast", call->is_cast),
                FIELD("answer", call->answer), FIELD("helper", call->helper));
}

json_t *whynot_add_trace(json_t *row, const Trace *trace) {
    if (!trace || !trace->lines)
        return DATA_ADD(row, FIELD("cxx", json_null()), FIELD("trace", json_null()));
    json_t *lines = json_array();
    json_t *calls = json_array();
    const DecisionLine *own = NULL;
    for (guint i = 0; i < trace->lines->len; i++) {
        const DecisionLine *line = &g_array_index(trace->lines, DecisionLine, i);
        own = !own || own->passes_on ? line : own;
        json_array_append_new(lines, describe_line(line));
    }
    for (guint i = 0; i < trace->calls->len; i++)
        json_array_append_new(calls, describe_call(&g_array_index(trace->calls, DecisionCall, i)));
    return DATA_ADD(row, FIELD("cxx", own ? data_of_cxx_line(&own->at) : NULL),
                    FIELD("trace", DATA(FIELD("lines", lines), FIELD("calls", calls),
                                        FIELD("unconverted_operand", trace->lacks_operand_type))));
}

static json_t *describe_effects(const IrOp *op, uint32_t facts) {
    static const struct {
        WireOpFact fact;
        const char *word;
    } EFFECTS[] = {{WIRE_OP_READS, "read"},
                   {WIRE_OP_WRITES, "write"},
                   {WIRE_OP_ALLOCATES, "allocate"},
                   {WIRE_OP_FREES, "free"},
                   {WIRE_OP_MAY_HAVE_EFFECTS, "unknown"}};
    if (!(facts & ~(WIRE_OP_SPECULATABLE | WIRE_OP_NOT_SPECULATABLE)) &&
        !ir_op_has(op, WIRE_TRAIT_NO_MEMORY_EFFECT))
        return json_null();
    json_t *effects = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(EFFECTS); i++)
        if (facts & EFFECTS[i].fact)
            json_array_append_new(effects, json_string(EFFECTS[i].word));
    return effects;
}

/* With those that the ops in its regions take from outside it. */
static json_t *operands_defined_in(const Ir *ir, const IrOp *op, const IrOp *parent) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    json_t *names = json_array();
    for (const IrOp *user = op; user; user = ir_op_walk(op, user)) {
        for (uint32_t i = 0; i < user->form->operand_count; i++) {
            const IrValue *value = ir_value(ir, user->refs[i]);
            const IrBlock *block = value && value->owner ? ir_value_block(value) : NULL;
            if (block && ir_op_contains(parent, block->region->op) &&
                !ir_op_contains(op, block->region->op) && g_hash_table_add(seen, (void *)value))
                json_array_append_new(names, data_take_text(g_strconcat("%", value->name, NULL)));
        }
    }
    return names;
}

static const IrOp *parent_within_function(const IrOp *op) {
    const IrOp *parent = ir_op_parent(op);
    return parent && !ir_op_has(parent, WIRE_TRAIT_ISOLATED) ? parent : NULL;
}

static json_t *describe_outer_ops(const Ir *ir, const IrOp *op, const IrOp *parent) {
    json_t *list = json_array();
    while (parent && (parent = parent_within_function(parent)))
        json_array_append_new(list,
                              DATA(FIELD("inside", data_of_op(ir, parent)),
                                   FIELD("operands_inside", operands_defined_in(ir, op, parent))));
    return list;
}

json_t *whynot_facts(const Ir *ir, const IrOp *op, uint32_t facts) {
    const IrOp *parent = parent_within_function(op);
    bool is_judged = facts & (WIRE_OP_SPECULATABLE | WIRE_OP_NOT_SPECULATABLE);
    return DATA(
        FIELD("effects", describe_effects(op, facts)),
        FIELD("speculatable", is_judged ? json_boolean(facts & WIRE_OP_SPECULATABLE) : NULL),
        FIELD("inside", data_of_op(ir, parent)),
        FIELD("operands_inside", parent ? operands_defined_in(ir, op, parent) : NULL),
        FIELD("further_out", describe_outer_ops(ir, op, parent)));
}
