#include "app/commands/questions.h"
#include "app/shell/reading.h"
#include "history/store/source_files.h"
#include "ir/print/print.h"

typedef struct {
    IrTerms *terms;
    GHashTable *seen;
    GPtrArray *names;
} Files;

static bool note_file(void *context, G_GNUC_UNUSED int64_t step, const IrEdit *edit) {
    Files *files = context;
    if (ir_edit_kind(edit->kind)->has_state && edit->location.file && edit->location.line &&
        g_hash_table_add(files->seen, GUINT_TO_POINTER(edit->location.file)))
        g_ptr_array_add(files->names, (void *)ir_term_start(files->terms, edit->location.file));
    return true;
}

/* The files that any op's location names at any step. The strings are the history's. */
static GPtrArray *find_files(QuestionCall *call) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Files files = {history_terms(call->history), seen, g_ptr_array_new()};
    history_scan_edits(call->cursor, 0, history_step_count(call->history) - 1, note_file, &files);
    return files.names;
}

static void print_file(QuestionCall *call, const char *name) {
    const char *origin =
        history_source_origin_word(history_source_file(call->history, name)->origin);
    if (question_has(call, "json"))
        reading_write_json(
            call->out, json_pack("{s:o, s:s}", "file", reading_json_text(name), "origin", origin));
    else
        answer_line(call, HISTORY_NONE, 0, "%-8s %s", origin, name);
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

static void print_line(QuestionCall *call, const Ir *ir, guint number, IrSlice line,
                       const GPtrArray *ops) {
    g_autofree char *text = g_strndup(line.data, line.size);
    json_t *list = question_has(call, "json") ? json_array() : NULL;
    if (!list)
        answer_line(call, HISTORY_NONE, 0, "%5u | %s", number, g_strdelimit(text, "\t", ' '));
    for (guint i = 0; ops && i < ops->len; i++) {
        const IrOp *op = ops->pdata[i];
        g_autofree char *summary = ir_print_op_summary(ir, op);
        if (list)
            json_array_append_new(
                list, json_pack("{s:o, s:I, s:o}", "op", reading_json_text(op->form->name), "op_id",
                                (json_int_t)op->node.id, "text", reading_json_text(summary)));
        else
            answer_line(call, call->step, op->node.id, "%12s%s", "", summary);
    }
    if (list)
        reading_write_json(call->out, json_pack("{s:I, s:o, s:o}", "line", (json_int_t)number,
                                                "text", reading_json_text(text), "ops", list));
}

static bool print_beside_ir(QuestionCall *call, const char *name, GError **error) {
    const HistorySourceFile *file = history_source_file(call->history, name);
    if (!file->text)
        return error_fail(error, "%s is neither in the recording nor a text file on disk", name);
    if (file->origin == HISTORY_SOURCE_NEWER)
        answer_say(call, "%s is newer than the recording", name);
    call->selected.op = 0;
    AnswerOp top;
    if (!answer_find_op(call, NULL, &top, error))
        return false;
    g_autoptr(GHashTable) ops = ops_by_line(&top, name);
    for (guint i = 0; i < file->lines->len; i++)
        print_line(call, top.ir, i + 1, g_array_index(file->lines, IrSlice, i),
                   g_hash_table_lookup(ops, GUINT_TO_POINTER(i + 1)));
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
           error_fail(error, "%s that locations name is '%s'; 'sources' lists them",
                      names->len ? "more than one file" : "no file", word);
}

static bool answer(QuestionCall *call, GError **error) {
    const char *word = call->operands[0];
    bool keep = question_has(call, "keep");
    g_autoptr(GPtrArray) names = find_files(call);
    if (!history_check(call->history, error) || (word && !choose_file(names, word, error)))
        return false;
    if (word && !keep)
        return print_beside_ir(call, names->pdata[0], error);
    for (guint i = 0; i < names->len; i++) {
        if (keep && !history_keep_source_file(call->history, names->pdata[i], error))
            return false;
        print_file(call, names->pdata[i]);
    }
    if (names->len == 0 && !question_has(call, "json"))
        answer_line(call, HISTORY_NONE, 0, "no op's location names a file");
    return true;
}

const Question question_sources = {
    .name = "sources",
    .operands = "[FILE]",
    .summary = "List the source files, or one's lines with their ops",
    .answer = answer,
    .options = {QUESTION_JSON_OPTION,
                QUESTION_STEP_OPTION,
                {"keep", 0, NULL, "Store the files, or FILE, in the recording"}},
    .flags = QUESTION_WIDE};
