#include "debugger/native/patterns.h"
#include "debugger/questions/answer.h"
#include "history/store/calls.h"
#include "history/store/source_files.h"

typedef struct {
    IrTerms *terms;
    GHashTable *seen;
    GPtrArray *names;
} Files;

static bool note_file(void *context, G_GNUC_UNUSED int64_t step, const IrEdit *edit) {
    Files *files = context;
    if (ir_edit_kind(edit->kind)->has_state && edit->location.file && edit->location.line &&
        g_hash_table_add(files->seen, GUINT_TO_POINTER(edit->location.file)))
        g_ptr_array_add(files->names, g_strdup(ir_term_start(files->terms, edit->location.file)));
    return true;
}

static void add_file_of(GPtrArray *names, HistoryCxxLine *line) {
    if (!g_ptr_array_find_with_equal_func(names, line->file, g_str_equal, NULL))
        g_ptr_array_add(names, g_strdup(line->file));
    history_cxx_line_clear(line);
}

static bool was_tried(History *history, const HistoryPattern *pattern) {
    HistoryRule rule;
    for (uint32_t id = 1; history_rule(history, id, &rule); id++)
        if (history_pattern_has_rule(pattern, &rule))
            return true;
    return false;
}

/* A pattern that only declined has made no call, and so has no line in the recording. */
static void add_files_of_patterns(GPtrArray *names, History *history) {
    g_autoptr(GArray) patterns = history_patterns(history);
    g_autoptr(GHashTable) binaries = native_binaries_new();
    HistoryCxxLine line;
    for (guint i = 0; i < patterns->len; i++) {
        const HistoryPattern *pattern = &g_array_index(patterns, HistoryPattern, i);
        if (*pattern->binary && was_tried(history, pattern) &&
            native_pattern_line(binaries, pattern, &line))
            add_file_of(names, &line);
    }
}

/* The files that any op's location names at any step, and then those of the C++ that made a step or
 * is a pattern that was tried. */
static GPtrArray *find_files(const QuestionScope *scope) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Files files = {history_terms(scope->history), seen, g_ptr_array_new_with_free_func(g_free)};
    history_scan_edits(scope->cursor, 0, history_step_count(scope->history) - 1, note_file, &files);
    HistoryCxxLine line;
    for (uint32_t number = 1; history_cxx_line(scope->history, number, &line); number++)
        add_file_of(files.names, &line);
    add_files_of_patterns(files.names, scope->history);
    return files.names;
}

static void free_ops(void *ops) {
    g_ptr_array_unref(ops);
}

/* The ops (const IrOp *) that come from each line of the file. */
static GHashTable *ops_by_line(const AnswerOp *top, const char *name) {
    GHashTable *lines = g_hash_table_new_full(NULL, NULL, NULL, free_ops);
    for (const IrOp *op = top->op; op; op = ir_op_walk(top->op, op)) {
        void *line = GUINT_TO_POINTER(op->location.line);
        if (!g_str_equal(ir_term_start(ir_terms(top->ir), op->location.file), name))
            continue;
        if (!g_hash_table_contains(lines, line))
            g_hash_table_insert(lines, line, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(lines, line), (void *)op);
    }
    return lines;
}

static bool list_lines(const QuestionScope *scope, const char *name, int64_t step, Answer *answer,
                       GError **error) {
    const HistorySourceFile *file = history_source_file(scope->history, name);
    if (file->origin == HISTORY_SOURCE_WITHHELD)
        return error_fail(error,
                          "%s is withheld, since a recording can name any file. irstep reads it "
                          "only if two of these hold: it is source code, it is in the current "
                          "folder, and this recording was made here",
                          name);
    if (!file->text)
        return error_fail(error, "%s is neither in the recording nor a text file on disk", name);
    if (file->origin == HISTORY_SOURCE_NEWER)
        answer_say(answer, "%s is newer than the recording", name);
    AnswerOp top;
    if (!answer_find_op(scope, NULL, step, answer, &top, error))
        return false;
    DATA_ADD(answer->about, FIELD("file", name), FIELD("step", top.target.step));
    g_autoptr(GHashTable) by_line = ops_by_line(&top, name);
    for (guint number = 1; number <= file->lines->len; number++) {
        IrSlice line = g_array_index(file->lines, IrSlice, number - 1);
        const GPtrArray *ops = g_hash_table_lookup(by_line, GUINT_TO_POINTER(number));
        json_t *list = json_array();
        for (guint i = 0; ops && i < ops->len; i++)
            json_array_append_new(list, data_of_op(top.ir, ops->pdata[i]));
        answer_row(answer, DATA(FIELD("line", number),
                                FIELD("text", data_take_text(g_strndup(line.data, line.size))),
                                FIELD("ops", list)));
    }
    return true;
}

/* Leaves the one that `word` names. */
static bool choose_file(GPtrArray *names, const char *word, GError **error) {
    bool is_exact = g_ptr_array_find_with_equal_func(names, word, g_str_equal, NULL);
    for (guint i = names->len; i-- > 0;)
        if (is_exact ? !g_str_equal(word, names->pdata[i])
                     : !history_is_same_file(word, names->pdata[i]))
            g_ptr_array_remove_index(names, i);
    return names->len == 1 ||
           error_fail(error, "%s of this recording is '%s'; 'sources' lists them",
                      names->len ? "more than one file" : "no file", word);
}

static bool answer_sources(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                           GError **error) {
    const char *word = data_given(arguments, "file");
    bool keep = data_flag(arguments, "keep");
    g_autoptr(GPtrArray) names = find_files(scope);
    if (!history_check(scope->history, error) || (word && !choose_file(names, word, error)))
        return false;
    if (word && !keep)
        return list_lines(scope, names->pdata[0], answer_step(scope, arguments), answer, error);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (keep && !history_keep_source_file(scope->history, name, error))
            return false;
        HistorySourceOrigin origin = history_source_file(scope->history, name)->origin;
        answer_row(answer,
                   DATA(FIELD("file", name), FIELD("origin", history_source_origin_word(origin))));
    }
    return true;
}

const Question question_sources = {
    "sources", "List the source files, or one's lines with their ops", answer_sources,
    .parameters = {{"file", QUESTION_FILE, "FILE", "One of those files", .use = QUESTION_OPERAND},
                   QUESTION_STEP_OPTION,
                   QUESTION_SWITCH_OPTION("keep", "Store the files, or FILE, in the recording")}};
