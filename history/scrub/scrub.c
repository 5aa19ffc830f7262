/* Edits name all their text by terms. So each term keeps its number and gets new text, and the
 * edits are copied as they are. */
#include "history/scrub/scrub.h"

#include "history/scrub/messages.h"
#include "history/store/bookmarks.h"
#include "history/store/cursor.h"
#include "history/store/file.h"
#include "history/store/findings.h"
#include "history/store/rows.h"
#include "history/store/schema.h"
#include "history/store/source_files.h"
#include "history/store/weights.h"

#include <sys/stat.h>

enum { TERMS_ROW_BYTES = 1 << 20 };

/* How the IR uses a term. One that it does not use is a message or a name. */
typedef enum { UNUSED, TEXT, FILE_NAME, FORM, RESOURCE } Use;

typedef struct {
    History *from, *to;
    IrTerms *terms;
    guint8 *uses; /* Use, by term */
    ScrubLiterals literals;
    ScrubMessages *messages;
} Scrub;

static void mark(Scrub *scrub, uint32_t term, Use use) {
    if (term <= ir_terms_count(scrub->terms))
        scrub->uses[term] = MAX(scrub->uses[term], use);
}

static bool mark_edit(void *context, G_GNUC_UNUSED int64_t step, const IrEdit *edit) {
    Scrub *scrub = context;
    const IrEditKind *kind = ir_edit_kind(edit->kind);
    if (kind->has_state) {
        mark(scrub, edit->form, FORM);
        mark(scrub, edit->location.file, FILE_NAME);
        mark(scrub, edit->location.text, TEXT);
    }
    if (edit->kind == WIRE_EDIT_ORPHAN)
        mark(scrub, edit->type, TEXT);
    for (uint32_t i = 0; kind->has_arguments && i < edit->value_count; i++)
        mark(scrub, edit->values[i].type, TEXT);
    return true;
}

static void mark_form(Scrub *scrub, const IrForm *form) {
    for (uint32_t i = 0; i < form->operand_count; i++)
        mark(scrub, form->operand_types[i], TEXT);
    for (uint32_t i = 0; i < form->result_count; i++)
        mark(scrub, form->result_types[i], TEXT);
    for (uint32_t i = 0; i < form->property_count; i++)
        mark(scrub, form->properties[i].value, TEXT);
    for (uint32_t i = 0; i < form->attribute_count; i++)
        mark(scrub, form->attributes[i].value, TEXT);
    mark(scrub, form->opaque_properties, TEXT);
    g_hash_table_add(scrub->literals.symbols, (void *)form->symbol);
}

/* A resource's hole goes, and its blob with it. MLIR reads a handle that has no blob. */
static void append_ir(Scrub *scrub, IrSlice rest, GString *out) {
    const char *start = rest.data;
    for (IrToken token; ir_token_next(&rest, &token); start = rest.data) {
        if (!token.kind)
            scrub_literals_append(&scrub->literals, token.text, false, out);
        else if (token.kind != WIRE_HOLE_RESOURCE)
            g_string_append_len(out, start, rest.data - start);
        if (token.kind == WIRE_HOLE_RESOURCE || token.kind == WIRE_HOLE_ALIAS)
            mark(scrub, token.second, token.kind == WIRE_HOLE_ALIAS ? TEXT : RESOURCE);
        else if (token.kind == WIRE_HOLE_TYPE || token.kind == WIRE_HOLE_ATTRIBUTE)
            mark(scrub, token.first, TEXT);
    }
}

static void append_term(Scrub *scrub, uint32_t term, GString *out) {
    Use use = scrub->uses[term];
    const IrForm *form = use == FORM ? ir_form(scrub->terms, term) : NULL;
    if (form) {
        IrSlice whole = ir_term(scrub->terms, term);
        mark_form(scrub, form);
        g_string_append_len(out, whole.data, form->syntax_text.data - whole.data);
        append_ir(scrub, form->syntax_text, out);
        return;
    }
    if (use == RESOURCE)
        return;
    g_autoptr(GBytes) bytes = history_term_without_weight(scrub->from, term);
    IrSlice text = bytes ? ir_bytes_slice(bytes) : ir_slice("");
    /* Of the unused terms, only a form or a list of resources holds such bytes. */
    bool is_binary =
        memchr(text.data, '\0', text.size) || memchr(text.data, WIRE_HOLE_OPEN, text.size);
    if (use == TEXT) {
        append_ir(scrub, text, out);
    } else if (!is_binary) {
        g_autofree char *plain = g_strndup(text.data, text.size);
        g_autofree char *kept = scrub_message(scrub->messages, HISTORY_TEXT_MESSAGE, plain);
        g_string_append(out, kept);
    }
}

/* A term refers only to earlier ones, so going backwards tells each term's use in time. */
static void write_terms(Scrub *scrub) {
    uint32_t count = ir_terms_count(scrub->terms);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_full(count, ir_bytes_unref);
    g_autoptr(GString) text = g_string_new("");
    for (uint32_t term = count; term > 0; term--) {
        append_term(scrub, term, g_string_truncate(text, 0));
        bool is_large = text->len > HISTORY_LARGE_TERM;
        if (is_large)
            history_put_large_term(scrub->to, term, ir_string_slice(text));
        GString *entry = g_string_sized_new(0);
        ir_write(entry, is_large ? text->len : 0);
        ir_write_name(entry, (IrSlice){text->str, is_large ? HISTORY_LARGE_TERM_START : text->len});
        g_ptr_array_add(entries, g_string_free_to_bytes(entry));
    }
    g_string_truncate(text, 0);
    for (uint32_t first = 1, term = 1; term <= count; term++) {
        IrSlice entry = ir_bytes_slice(entries->pdata[count - term]);
        g_string_append_len(text, entry.data, (gssize)entry.size);
        if (text->len < TERMS_ROW_BYTES && term < count)
            continue;
        history_put_terms(scrub->to, first, ir_string_slice(text));
        g_string_truncate(text, 0);
        first = term + 1;
    }
}

static bool find_uses(Scrub *scrub) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(scrub->from);
    if (!history_scan_edits(cursor, 0, history_step_count(scrub->from) - 1, mark_edit, scrub))
        return false;
    for (uint32_t term = 1; term <= ir_terms_count(scrub->terms); term++)
        if (scrub->uses[term] == FILE_NAME)
            scrub_paths_add_file(scrub->literals.paths, ir_term_start(scrub->terms, term));
    return true;
}

static json_t *json_texts(char *const *texts, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, history_json_text(texts[i]));
    return array;
}

static json_t *describe(const Scrub *scrub, const GPtrArray *unknown) {
    g_autoptr(GPtrArray) findings = history_findings(scrub->to);
    g_autoptr(GArray) notes = history_bookmarks(scrub->to);
    g_autofree char *command = history_meta(scrub->to, "command");
    g_auto(GStrv) files = scrub_paths_files(scrub->literals.paths);
    return json_pack("{s:o, s:I, s:i, s:i, s:o, s:o, s:{s:i, s:i, s:i}, s:o}", "recording",
                     history_json_text(history_path(scrub->to)), "steps",
                     (json_int_t)history_step_count(scrub->to), "findings", (int)findings->len,
                     "notes", (int)notes->len, "command", history_json_text(command), "files",
                     json_texts(files, g_strv_length(files)), "bounds", "integers",
                     SCRUB_MOST_INTEGERS, "listed_integers", SCRUB_MOST_LISTED_INTEGERS,
                     "string_bytes", SCRUB_MOST_STRING_BYTES, "unknown",
                     json_texts((char *const *)unknown->pdata, unknown->len));
}

static bool may_copy(History *history, const char *path, GError **error) {
    struct stat from;
    struct stat to;
    if (history_state(history) == HISTORY_GROWING)
        return error_fail(error, "%s is still being recorded", history_path(history));
    if (stat(history_path(history), &from) == 0 && stat(path, &to) == 0 &&
        from.st_dev == to.st_dev && from.st_ino == to.st_ino)
        return error_fail(error, "%s is the recording itself: name another file for the copy",
                          path);
    return true;
}

json_t *scrub_recording(History *history, const char *path, GError **error) {
    if (!may_copy(history, path, error))
        return NULL;
    IrTerms *terms = history_terms(history);
    g_autofree guint8 *uses = g_malloc0((size_t)ir_terms_count(terms) + 1);
    g_autoptr(ScrubPaths) paths = scrub_paths_new();
    g_autoptr(GHashTable) symbols = g_hash_table_new(g_str_hash, g_str_equal);
    Scrub scrub = {.from = history, .terms = terms, .uses = uses, .literals = {paths, symbols}};
    find_uses(&scrub);
    g_autoptr(ScrubMessages) messages = scrub.messages =
        scrub_messages_new(history, &scrub.literals);
    g_autoptr(History) copy = scrub.to =
        history_check(history, error) ? history_create(path, false, error) : NULL;
    if (!copy)
        return NULL;

    g_autoptr(GPtrArray) unknown = g_ptr_array_new_with_free_func(g_free);
    history_begin(copy);
    write_terms(&scrub);
    history_copy_rows(history, copy, scrub_message, messages, unknown);
    history_set_meta(copy, HISTORY_SCRUBBED_KEY, "1");
    bool is_whole = !history_failure(history) && history_commit(copy);
    history_seal(copy);
    if (is_whole && history_is_draft(copy))
        error_fail(error, "%s has no steps, so it does not replace %s", history_path(history),
                   path);
    else if (is_whole)
        return describe(&scrub, unknown);
    if (!history_is_draft(copy))
        history_remove_file(path);
    if (!is_whole)
        history_check(history_failure(history) ? history : copy, error);
    return NULL;
}
