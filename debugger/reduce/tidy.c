#include "debugger/reduce/tidy.h"

#include "debugger/reduce/draft.h"
#include "ir/print/text.h"

static GString *end_with_one_line_break(GString *text) {
    while (text->len && text->str[text->len - 1] == '\n')
        g_string_truncate(text, text->len - 1);
    return g_string_append_c(text, '\n');
}

static GString *without_module(const GString *ir) {
    g_auto(GStrv) lines = g_strsplit(ir->str, "\n", -1);
    GString *text = g_string_new("");
    bool inside = false;
    for (char **line = lines; *line; line++) {
        if (g_str_equal(*line, inside ? "}" : "module {"))
            inside = !inside;
        else
            g_string_append_printf(text, "%s\n",
                                   *line + (inside && g_str_has_prefix(*line, "  ") ? 2 : 0));
    }
    return end_with_one_line_break(text);
}

static GString *without_comments(const GString *ir) {
    g_auto(GStrv) pieces =
        g_regex_split_simple("^ *//.*\n", ir->str, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    g_autofree char *text = g_strjoinv("", pieces);
    return g_string_new(text);
}

static void rename_node(Draft *draft, const IrNode *node, const char *prefix, unsigned *count) {
    g_autofree char *name = g_strdup_printf("%s%u", prefix, (*count)++);
    ir_builder_apply(draft->builder,
                     &(IrEdit){.kind = WIRE_EDIT_RENAME, .node = node->id, .name = ir_slice(name)});
}

/* As MLIR's printer numbers them. */
static void number_names(Draft *draft) {
    unsigned values = 0;
    unsigned arguments = 0;
    for (const IrOp *op = draft->root; op; op = ir_op_walk(draft->root, op)) {
        for (uint32_t i = 0; i < op->form->result_count; i++)
            rename_node(draft, &op->results[i].node, "", &values);
        for (uint32_t i = 0; i < op->form->region_count; i++) {
            unsigned blocks = 0;
            for (const IrBlock *block = op->regions[i].first; block; block = block->next) {
                rename_node(draft, &block->node, "bb", &blocks);
                for (uint32_t k = 0; k < block->argument_count; k++)
                    rename_node(draft, &block->arguments[k]->node, "arg", &arguments);
            }
        }
    }
}

/* The compiler prints only what is valid. The recording has the text of the rest. */
static GString *print(const Candidate *best, const Tool *tool, const Judge *judge, bool generic,
                      double seconds, Progress progress) {
    g_auto(GStrv) loader = tool_pipeline_command(tool, NULL);
    g_auto(GStrv) command = tool_add_flag(loader, generic ? "--mlir-print-op-generic" : NULL);
    TrialPlan plan = {.command = command,
                      .placeholder = TOOL_INPUT,
                      .seconds = seconds,
                      .forks_with = tool->launch.probes};
    g_autoptr(Trial) trial = trial_run(&plan, ir_string_slice(best->ir), progress);
    if (trial && !trial->error && judge_ending(trial) == JUDGE_SUCCEEDS)
        return end_with_one_line_break(g_string_new(trial->output->str));
    g_auto(JudgeEvidence) evidence = judge_evidence(judge, best->trial);
    g_autoptr(Trial) unverified =
        history_step_count(best->trial->history)
            ? NULL
            : judge_load_unverified(judge, ir_string_slice(best->ir), progress);
    g_autoptr(Draft) draft =
        draft_new((unverified ? unverified : best->trial)->history, evidence.load);
    if (!draft)
        return without_comments(best->ir);
    number_names(draft);
    return ir_text(draft->ir, draft->root, generic, NULL, NULL);
}

static bool adopt(Candidate *best, const Judge *judge, const GString *ir, Progress progress) {
    if (g_string_equal(ir, best->ir))
        return true;
    g_autoptr(Trial) trial = NULL;
    if (!judge_accepts(judge, best->command, ir_string_slice(ir), progress, &trial, NULL))
        return false;
    g_string_assign(best->ir, ir->str);
    trial_free(best->trial);
    best->trial = g_steal_pointer(&trial);
    return true;
}

void tidy_candidate(Candidate *best, const Tool *tool, const Judge *judge, double seconds,
                    Progress progress) {
    /* An op's custom syntax does not always parse back. */
    for (int generic = 0; generic <= 1; generic++) {
        g_autoptr(GString) whole = print(best, tool, judge, generic, seconds, progress);
        g_autoptr(GString) inner = without_module(whole);
        if ((!g_string_equal(inner, whole) && adopt(best, judge, inner, progress)) ||
            adopt(best, judge, whole, progress))
            return;
    }
}
