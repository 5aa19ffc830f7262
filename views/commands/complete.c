#include "views/commands/complete.h"

#include "debugger/questions/words.h"
#include "ir/escape.h"
#include "views/listing/names.h"

static void add(GPtrArray *words, const char *sigil, const char *word) {
    g_autofree char *safe = ir_escape(word);
    if (*word)
        g_ptr_array_add(words, g_strconcat(sigil, safe, NULL));
}

void view_complete_command(ViewContext *context, char *const *before, GPtrArray *words) {
    (void)before;
    for (guint i = 0; i < context->commands->len; i++)
        add(words, "", ((const ViewCommand *)context->commands->pdata[i])->name);
}

/* The words of a usage that stand for themselves. */
static void add_choices(const char *usage, GPtrArray *words) {
    g_auto(GStrv) parts = g_strsplit_set(usage, "[]| ", -1);
    for (char **part = parts; *part; part++)
        if (!g_ascii_isupper(**part))
            add(words, "", *part);
}

void view_complete_usage(ViewContext *context, char *const *before, GPtrArray *words) {
    add_choices(view_command_find(context->commands, before[0], NULL)->usage, words);
}

static void add_rules(ViewContext *context, bool patterns, GPtrArray *words) {
    HistoryRule rule;
    for (uint32_t id = 1; history_rule(debugger_history(context->debugger), id, &rule); id++) {
        g_autofree char *name = view_short_name(*rule.name ? rule.name : rule.cxx_symbol);
        name[strcspn(name, "<")] = '\0';
        if (!patterns)
            add(words, "", rule.op_name);
        else if (rule.kind == WIRE_STEP_PATTERN)
            add(words, "", name);
    }
}

void view_complete_pattern(ViewContext *context, char *const *before, GPtrArray *words) {
    (void)before;
    add_rules(context, true, words);
}

/* Passes that have not run yet are known only from the command line. */
static void add_passes(ViewContext *context, GPtrArray *words) {
    HistoryFrame frame;
    for (uint32_t id = 1; history_frame(debugger_history(context->debugger), id, &frame); id++)
        if (frame.kind == WIRE_FRAME_PASS)
            add(words, "", frame.name);
    g_auto(GStrv) command = history_command(debugger_history(context->debugger));
    for (char **word = command; word && *word; word++) {
        const char *pipeline = strstr(*word, "-pass-pipeline=");
        if (**word != '-' || strstr(*word, "-mlir-") || strstr(*word, "-load-"))
            continue;
        g_autoptr(GRegex) options = g_regex_new("\\{[^}]*\\}|[\\w.]+\\(|=.*", G_REGEX_RAW, 0, NULL);
        const char *text = pipeline ? strchr(pipeline, '=') + 1 : *word + strspn(*word, "-");
        g_autofree char *bare = g_regex_replace_literal(options, text, -1, 0, "", 0, NULL);
        g_auto(GStrv) names = g_strsplit_set(bare, ",) ", -1);
        for (char **name = names; *name; name++)
            add(words, "", *name);
    }
}

/* The names in the IR on show: of ops, or of symbols after `sigil`. */
static void add_names(ViewContext *context, const char *sigil, GPtrArray *words) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const IrOp *root = view_layout_browser(context->layout)->change->root;
    for (const IrOp *op = root; op; op = ir_op_walk(root, op))
        if (g_hash_table_add(seen, (void *)(sigil ? op->form->symbol : op->form->name)))
            add(words, sigil ? sigil : "", sigil ? op->form->symbol : op->form->name);
}

void view_complete_op(ViewContext *context, char *const *before, GPtrArray *words) {
    (void)before;
    add_names(context, NULL, words);
    add_names(context, "@", words);
}

void view_complete_condition(ViewContext *context, char *const *before, GPtrArray *words) {
    guint count = g_strv_length((char **)before);
    const char *kind = count > 1 ? before[count - 1] + strspn(before[count - 1], "(") : "";
    if (!*kind || g_strv_contains((const char *[]){"not", "and", "or", NULL}, kind)) {
        for (ConditionKind each = 0; each <= CONDITION_NOT; each++)
            add(words, "", condition_word(each));
    } else if (g_str_equal(kind, "pattern")) {
        add_rules(context, true, words);
    } else if (g_str_equal(kind, "op") || g_str_equal(kind, "text")) {
        add_rules(context, false, words);
        add_names(context, NULL, words);
    } else if (g_str_equal(kind, "pass")) {
        add_passes(context, words);
    } else if (g_str_equal(kind, "symbol") || g_str_equal(kind, "function")) {
        add_names(context, "", words);
    } else if (g_str_equal(kind, "kind")) {
        for (WireStepKind each = 0; history_step_kind(each); each++)
            add(words, "", history_kind_word(each));
    } else {
        add(words, "", condition_word(CONDITION_AND));
        add(words, "", condition_word(CONDITION_OR));
    }
}

/* The option whose value the last word asks for, or NULL. */
static const QuestionParameter *awaited_option(const GPtrArray *options, char *const *before) {
    const char *last = before[g_strv_length((char **)before) - 1];
    for (guint i = 0; *last == '-' && i < options->len; i++) {
        const QuestionParameter *option = options->pdata[i];
        if (last[1] == '-' ? g_str_equal(last + 2, option->name)
                           : last[1] && last[1] == option->letter)
            return option->shown ? option : NULL;
    }
    return NULL;
}

/* NULL stands for the names of files. */
static GPtrArray *complete_question(ViewContext *context, const Question *question,
                                    char *const *before) {
    g_autoptr(GPtrArray) options = question_options(question);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    const QuestionParameter *awaited = awaited_option(options, before);
    for (const QuestionParameter *each = question->parameters; each->name; each++) {
        if (awaited ? each != awaited : !each->use)
            continue;
        if (each->type == QUESTION_FILE || each->type == QUESTION_FILES)
            return NULL;
        if (each->type == QUESTION_STEP)
            add(words, "", "last");
        if (each->type == QUESTION_OP)
            view_complete_op(context, before, words);
        add_choices(each->shown, words);
    }
    for (guint i = 0; !awaited && i < options->len; i++)
        add(words, "--", ((const QuestionParameter *)options->pdata[i])->name);
    return g_steal_pointer(&words);
}

GPtrArray *view_complete(ViewContext *context, const char *before) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (before += strspn(before, " \t"); *before;) {
        g_autofree char *word = view_take_word(&before);
        g_strv_builder_add(builder, word);
    }
    g_auto(GStrv) typed = g_strv_builder_end(builder);
    const ViewCommand *command =
        typed[0] ? view_command_find(context->commands, typed[0], NULL) : NULL;
    if (command && command->question)
        return complete_question(context, command->question->question, typed);
    if (command && (command->flags & VIEW_TAKES_FILE))
        return NULL;
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    if (!typed[0])
        view_complete_command(context, typed, words);
    else if (command && command->complete)
        command->complete(context, typed, words);
    return words;
}
