/* Findings, and the verifier's diagnostics. */
#include "views/answers/renderers.h"

enum { NOTE_INDENT = 8, MAX_LISTED_TESTS = 10 };

/* An op that still reads as in the source is shown once. */
static void put_op(ViewText *text, const json_t *note, bool has_source, const char *lead) {
    g_autofree char *op = g_strdup(data_given(note, "ir"));
    g_autofree char *source = g_strdup(data_text(data_get(note, "source"), "text"));
    if (op && (lead || !has_source || !g_str_equal(g_strstrip(source), g_strstrip(op))))
        view_put(text, data_number(note, "step"), data_id(note, "op_id"), "%-*s%s%s", NOTE_INDENT,
                 lead ? lead : "", lead ? "" : "IR: ", op);
}

/* `shown` is the last location in the report, which is not shown twice in a row. */
static void put_notes(ViewText *text, const json_t *finding, const json_t *shown) {
    const char *heading = data_text(finding, "message");
    DATA_EACH (note, data_get(finding, "notes")) {
        int64_t step = data_number(note, "step");
        const char *message = data_text(note, "message");
        /* The heading has already said the first note's first line. */
        size_t known = note_at == 0 && g_str_has_prefix(message, heading) ? strlen(heading) : 0;
        message += known + (known && message[known] == '\n');
        const char *lead = known ? "  here: " : "  note: ";
        if (*message)
            view_put_lines(text, step, data_id(note, "op_id"), lead, message);
        const json_t *location = data_get(note, "location");
        bool has_source = data_id(location, "line") && !json_equal(shown, location);
        put_op(text, note, has_source, *message ? NULL : lead);
        if (!has_source)
            continue;
        shown = location;
        view_put_source(text, step, data_id(note, "op_id"), NOTE_INDENT, note);
    }
}

char *view_finding_step(const json_t *finding) {
    const char *title = data_text(finding, "title");
    const char *symbol = data_text(finding, "symbol");
    /* An unnamed pattern's title is its name, and says that it is a pattern. */
    bool says_kind = data_is(finding, "step_kind", "pattern") && data_is(finding, "name", title);
    return g_strdup_printf(VIEW_NUMBER ", %s%s%s%s%s", data_number(finding, "step"),
                           says_kind ? "" : data_text(finding, "step_kind"), says_kind ? "" : " ",
                           title, *symbol ? " in @" : "", symbol);
}

/* The line of a change is in the notes. */
static void put_pattern_line(ViewText *text, const json_t *finding) {
    const json_t *cxx = data_get(finding, "cxx");
    if (cxx && !data_is(finding, "cxx_kind", "change"))
        view_put(text, data_number(finding, "shown_at"), 0, "  note: %s at %s:%u, in %s",
                 data_is(finding, "cxx_kind", "setter") ? "the pattern's only bare setter is"
                                                        : "the pattern starts",
                 data_text(cxx, "file"), data_id(cxx, "line"), data_text(cxx, "function"));
}

static void put_trace_hint(ViewText *text, const json_t *finding) {
    DATA_EACH (decline, data_get(data_get(finding, "facts"), "declined")) {
        if (data_get(decline, "reason") || !data_get(finding, "op_id"))
            continue;
        view_put_plain(text,
                       "  note: for a pattern that gave no reason, try 'whynot --trace' on op %u",
                       data_id(finding, "op_id"));
        return;
    }
}

void view_put_finding(ViewText *text, const json_t *finding) {
    int64_t at = data_number(finding, "shown_at");
    uint32_t op = data_id(finding, "op_id");
    g_autofree char *lead =
        g_strdup_printf("%s[%s]: ", data_text(finding, "severity"), data_text(finding, "kind"));
    view_put_lines(text, at, op, lead, data_text(finding, "message"));
    const json_t *pass = data_get(finding, "pass_on");
    g_autofree char *passes = view_passes(finding);
    if (pass)
        view_put(text, at, data_id(pass, "op_id"), "  pass: %s, on %s%s%s", passes,
                 data_text(pass, "op"), *data_text(pass, "symbol") ? " @" : "",
                 data_text(pass, "symbol"));
    const json_t *transform = data_get(finding, "transform");
    if (transform)
        view_put(text, at, 0, "  transform: %s", data_text(transform, "op"));
    view_put_source(text, at, 0, NOTE_INDENT, transform);
    const HistoryStepKind *kind = view_step_kind(finding, "step_kind");
    const json_t *range = data_get(finding, "range");
    int64_t first = json_integer_value(json_array_get(range, 0));
    int64_t last = json_integer_value(json_array_get(range, 1));
    g_autofree char *step = view_finding_step(finding);
    if (kind)
        view_put(text, at, data_id(finding, "step_op_id"), "  step: %s", step);
    else if (first < last)
        view_put(text, first, op, "  steps: " VIEW_NUMBER " to " VIEW_NUMBER, first, last);
    if (kind && kind->has_root)
        view_put_source(text, at, data_id(finding, "step_op_id"), NOTE_INDENT, finding);
    put_notes(text, finding, kind && kind->has_root ? data_get(finding, "location") : NULL);
    put_pattern_line(text, finding);
    put_trace_hint(text, finding);
}

/* For a finding of a whole suite. */
static void put_tests(ViewText *text, const json_t *finding) {
    const json_t *tests = data_get(finding, "tests");
    DATA_EACH (test, tests) {
        if (test_at == MAX_LISTED_TESTS) {
            view_put_plain(text, "%*sand %zu more", NOTE_INDENT, "",
                           json_array_size(tests) - test_at);
            break;
        }
        bool has_line = test_at == 0 && data_get(finding, "run_line");
        view_put_plain(text, "%-*s%s%s%s", NOTE_INDENT,
                       test_at ? "" : "  test:", json_string_value(test), has_line ? " --run " : "",
                       has_line ? data_text(finding, "run_line") : "");
    }
}

void view_render_each_finding(ViewText *text) {
    DATA_EACH (finding, text->rows) {
        if (finding_at)
            view_put_plain(text, "%s", "");
        view_put_finding(text, finding);
        put_tests(text, finding);
    }
}

static void put_no_findings(ViewText *text) {
    int64_t steps = data_number(text->about, "steps");
    if (!text->is_at_prompt) {
        view_put_plain(text, "no findings in " VIEW_NUMBER " step%s", steps, history_plural(steps));
    } else if (data_flag(text->about, "growing")) {
        view_put_plain(text, "no findings so far; 'continue' runs on");
    } else {
        view_put_plain(text, "no findings");
        view_put_plain(text, "If an op looks wrong, 'blame' lists the steps that made it so.");
    }
}

void view_render_why(ViewText *text) {
    if (data_flag(text->about, "only_this_step"))
        text->title = "Why: this step; ':why all' has more";
    if (!text->row_count)
        put_no_findings(text);
    else if (data_flag(text->arguments, "markdown"))
        view_render_bug_report(text);
    else
        view_render_each_finding(text);
}

void view_render_findings(ViewText *text) {
    DATA_EACH (finding, text->rows) {
        int64_t step = data_number(finding, "shown_at");
        const char *message = data_text(finding, "message");
        g_autofree char *where =
            step < 0 ? g_strdup("no step") : g_strdup_printf("step " VIEW_NUMBER, step);
        view_put(text, step, data_id(finding, "op_id"), "%u  %-9s %s: %s: %.*s",
                 data_id(finding, "number"), where, data_text(finding, "severity"),
                 data_text(finding, "kind"), (int)strcspn(message, "\n"), message);
    }
    if (!text->row_count)
        put_no_findings(text);
}

static const char *verdict_phrase(const json_t *row) {
    if (data_is(row, "verdict", "pending"))
        return "has no verdict until the conversion ends";
    if (data_is(row, "verdict", "unchecked"))
        return "was not verified";
    if (json_array_size(data_get(row, "notes")))
        return "is invalid";
    return data_is(row, "verdict", "valid") ? "is valid"
                                            : "has no diagnostic, but the IR is invalid elsewhere";
}

void view_render_verify(ViewText *text) {
    const json_t *row = json_array_get(text->rows, 0);
    int64_t step = data_number(row, "step");
    view_put(text, step, data_id(row, "op_id"), "after step " VIEW_NUMBER ", %s%s%s%s %s", step,
             data_text(row, "op"), data_get(row, "name") ? " @" : "", data_text(row, "name"),
             data_flag(row, "nested") ? " with its nested ops" : "", verdict_phrase(row));
    put_notes(text, row, NULL);
}

void view_render_backtrace(ViewText *text) {
    const json_t *finding = json_array_get(text->rows, 0);
    view_put(text, data_number(finding, "shown_at"), data_id(finding, "op_id"), "%s",
             data_text(finding, "message"));
    put_notes(text, finding, NULL);
}
