/* The answer to `whynot`. */
#include "views/answers/renderers.h"

enum { MAX_APPLIED_SHOWN = 20, MAX_REMARKS_SHOWN = 10 };

#define DETAIL "                 "

static void put_driver(ViewText *text, const json_t *try) {
    g_autofree char *passes = view_passes(try);
    view_put_plain(text, "%s", "");
    view_put(text, data_number(try, "after_step"), data_id(try, "op_id"),
             "%s: %s, after step " VIEW_NUMBER, *passes ? passes : "outside any pass",
             data_get(try, "driver") ? data_text(try, "driver") : "no driver",
             data_number(try, "after_step"));
}

static void put_applied(ViewText *text, const json_t *try, const char *name) {
    int64_t step = data_number(try, "step");
    const json_t *obstacle = data_get(try, "obstacle");
    if (data_get(try, "undone_by"))
        view_put(text, step, data_id(try, "op_id"),
                 "  rolled back  %s: applied at step " VIEW_NUMBER ", undone at " VIEW_NUMBER, name,
                 step, data_number(try, "undone_by"));
    else
        view_put(text, step, data_id(try, "op_id"), "  %-12s %s, at step " VIEW_NUMBER,
                 data_text(try, "result"), name, step);
    if (obstacle)
        view_put(text, data_number(obstacle, "step"), data_id(obstacle, "op_id"),
                 "               it led to %s (op %u), which could not be legalized",
                 data_text(obstacle, "op"), data_id(obstacle, "op_id"));
}

static char *try_name(const json_t *try) {
    if (data_is(try, "kind", "dce"))
        return g_strdup("removal as dead code");
    return history_plain_name(data_text(try, *data_text(try, "name") ? "name" : "kind"));
}

static void put_statement(ViewText *text, const json_t *line, const char *lead) {
    view_put_plain(text, DETAIL "%s %s:%u%s%s%s", lead, data_text(line, "file"),
                   data_id(line, "line"), *data_text(line, "function") ? ", in " : "",
                   data_text(line, "function"),
                   data_flag(line, "newer") ? " (the file is newer than its binary)" : "");
    g_auto(GStrv) source = g_strsplit(data_text(line, "text"), "\n", -1);
    for (uint32_t i = 0; source[i]; i++)
        view_put_plain(text, DETAIL "%5u | %s", data_id(line, "first_line") + i,
                       g_strdelimit(source[i], "\t", ' '));
}

static void put_trace(ViewText *text, const json_t *try, const char *lead) {
    const json_t *trace = data_get(try, "trace");
    size_t lines = json_array_size(data_get(trace, "lines"));
    const json_t *calls = data_get(trace, "calls");
    if (data_flag(trace, "unconverted_operand")) {
        view_put_plain(
            text, DETAIL
            "its code never ran: its type converter has no conversion for an operand's type");
        return;
    }
    DATA_EACH (line, data_get(trace, "lines"))
        put_statement(text, line, line_at ? "its helper decided at" : lead);
    if (trace && !lines)
        view_put_plain(text, DETAIL "%s",
                       json_array_size(calls) ? "it has no line tables; the last that it did:"
                                              : "it has no line tables, and made no telling call");
    bool has_source = *data_text(json_array_get(data_get(trace, "lines"), 0), "text");
    if (lines && !has_source && json_array_size(calls))
        view_put_plain(text, DETAIL "that file is not here; the last that it did:");
    const char *helper = NULL;
    DATA_EACH (call, calls) {
        if (!helper && data_given(call, "helper"))
            view_put_plain(text, DETAIL "  in its helper %s:", data_text(call, "helper"));
        bool ends_helper = helper && !data_given(call, "helper");
        helper = data_given(call, "helper");
        if (ends_helper && data_get(call, "answer"))
            view_put_plain(text, DETAIL "  that helper gave %s", data_text(call, "answer"));
        if (ends_helper)
            continue;
        const char *verb = data_flag(call, "cast") ? "  tested for" : "  called";
        view_put_plain(text, DETAIL "%s%s %s%s%s", helper ? "  " : "",
                       has_source ? "its last call was" : verb, data_text(call, "name"),
                       data_get(call, "answer") ? ", which gave " : "", data_text(call, "answer"));
    }
}

static bool is_traced_above(const ViewText *text, const json_t *try) {
    DATA_EACH (earlier, text->rows) {
        if (earlier == try || !data_get(try, "trace"))
            break;
        if (json_equal(data_get(earlier, "trace"), data_get(try, "trace")) &&
            data_is(earlier, "name", data_text(try, "name")))
            return true;
    }
    return false;
}

static void put_decline(ViewText *text, const json_t *try, const char *name) {
    int64_t after = data_number(try, "after_step");
    const char *reason = data_given(try, "reason");
    g_autofree char *times = g_strdup_printf(", " VIEW_NUMBER " times", data_number(try, "count"));
    view_put(text, after, data_id(try, "op_id"), "  declined     %s%s%s", name,
             data_number(try, "count") > 1 ? times : "",
             reason || !data_is(try, "kind", "pattern") ? "" : " (no reason given)");
    if (reason)
        view_put_lines(text, after, data_id(try, "op_id"), DETAIL, reason);
    if (is_traced_above(text, try))
        view_put_plain(text, DETAIL "in the same way as above");
    else
        put_trace(text, try, "gave up at");
    if (reason || data_get(try, "trace") || !data_flag(text->arguments, "trace"))
        return;
    view_put_plain(text,
                   DETAIL "not traced: it is no C++, or the rerun did not repeat this attempt");
    view_put_plain(text, DETAIL "the rerun has today's build, input and environment variables");
}

/* A run of patterns that lost in the same way has its reason once. */
static void put_untried(ViewText *text, const json_t *try, const json_t *next, const char *name) {
    int64_t step = data_number(try, data_get(try, "lost_to") ? "lost_to" : "after_step");
    const json_t *cxx = data_get(try, "cxx");
    g_autofree char *place =
        g_strdup_printf(", at %s:%u", data_text(cxx, "file"), data_id(cxx, "line"));
    view_put(text, step, data_id(try, "op_id"), "  not tried    %s%s", name, cxx ? place : "");
    if (!data_is(next, "result", "not-tried") || !data_is(next, "reason", data_text(try, "reason")))
        view_put(text, step, data_id(try, "op_id"), DETAIL "%s", data_text(try, "reason"));
}

static void put_try(ViewText *text, const json_t *try, const json_t *next) {
    int64_t after = data_number(try, "after_step");
    uint32_t op = data_id(try, "op_id");
    g_autofree char *name = try_name(try);
    if (data_is(try, "result", "no-pattern")) {
        view_put(text, after, op, "  no pattern   the conversion has none for %s",
                 data_text(try, "op"));
    } else if (!data_get(try, "kind")) {
        view_put(text, after, op, "  %-12s %s", data_text(try, "result"),
                 data_get(try, "trace") ? "by a callback of the conversion's target"
                                        : "by the conversion's target, so no pattern is tried");
        put_trace(text, try, "decided at");
    } else if (data_get(try, "step")) {
        put_applied(text, try, name);
    } else if (data_is(try, "result", "not-tried")) {
        put_untried(text, try, next, name);
    } else {
        put_decline(text, try, name);
    }
}

static const char *trace_hint(const ViewText *text) {
    return text->is_at_prompt ? "'whynot --trace'" : "--trace";
}

static void put_silence(ViewText *text) {
    const json_t *about = text->about;
    view_put_plain(text, "%s", "");
    if (data_flag(about, "imported")) {
        view_put_plain(text, "This recording was imported from a log, which holds no attempts.");
        return;
    }
    view_put_plain(text, "No %spattern was tried on it.",
                   data_get(about, "pattern") ? "such " : "");
    if (data_get(about, "pattern"))
        return;
    if (data_flag(about, "filtered"))
        view_put_plain(text, "The recording's --pass or --symbol may have left that out.");
    else if (data_flag(about, "has_patterns") && data_get(about, "made_too_late_at"))
        view_put(text, data_number(about, "made_too_late_at"), data_id(about, "op_id"),
                 "The drivers that had patterns for %s had ended before step " VIEW_NUMBER
                 " made this op.",
                 data_text(about, "op"), data_number(about, "made_too_late_at"));
    else if (data_flag(about, "has_patterns"))
        view_put_plain(text,
                       "A driver had patterns for %s, but took this op for legal or never "
                       "came to it.",
                       data_text(about, "op"));
    else if (data_get(about, "has_patterns"))
        view_put_plain(text, "No driver was given one for %s.", data_text(about, "op"));
}

static void put_facts(ViewText *text, const json_t *facts) {
    const json_t *effects = data_get(facts, "effects");
    const json_t *inside = data_get(facts, "inside");
    g_autofree char *kinds = data_join(effects, ", ");
    g_autofree char *operands = data_join(data_get(facts, "operands_inside"), ", ");
    if (effects || inside || data_get(facts, "speculatable")) {
        view_put_plain(text, "%s", "");
        view_put_plain(text, "What a pass with no patterns goes by:");
    }
    if (effects)
        view_put_plain(text, "  memory effects  %s%s", *kinds ? kinds : "none",
                       *kinds && inside ? ", so it stays where it is unless a pass proves more"
                                        : "");
    if (data_get(facts, "speculatable"))
        view_put_plain(text, "  speculatable    %s",
                       data_flag(facts, "speculatable")
                           ? "yes"
                           : "no, so it may not be moved to where it might not have run");
    if (inside)
        view_put_plain(text, "  operands        %s defined inside the %s around it",
                       *operands ? operands : "none is", data_text(inside, "op"));
    DATA_EACH (outer, data_get(facts, "further_out")) {
        g_autofree char *others = data_join(data_get(outer, "operands_inside"), ", ");
        view_put_plain(text, "                  %s defined inside the %s around that",
                       *others ? others : "none is", data_text(data_get(outer, "inside"), "op"));
    }
    if (json_array_size(data_get(facts, "further_out")))
        view_put_plain(
            text, "  nesting         it must leave the %s before it can leave any op around that",
            data_text(inside, "op"));
    if (!data_flag(text->arguments, "trace"))
        view_put_plain(text,
                       "With %s, MLIR is asked whether the op is legal, folds, or is "
                       "speculatable.",
                       trace_hint(text));
}

static void put_pattern(ViewText *text, const json_t *row) {
    if (!data_get(row, "title")) {
        view_put_plain(text,
                       data_is(row, "state", "unknown")
                           ? "No pattern named %s was tried. The recording lists no others."
                           : "No driver was given a pattern named %s, and no op has that name.",
                       data_text(row, "name"));
        if (data_get(row, "nearest"))
            view_put_plain(text, "Did you mean %s?", data_text(row, "nearest"));
        return;
    }
    const json_t *example = data_get(row, "example");
    const char *root = data_get(row, "op") ? data_text(row, "op") : "op that it takes";
    g_autofree char *passes = data_join(data_get(row, "passes"), ", ");
    view_put_plain(text, "%s, benefit %u", data_text(row, "title"), data_id(row, "benefit"));
    view_put_causes(text, HISTORY_NONE, 0, "  ", row);
    if (*passes)
        view_put_plain(text, "  given to a driver in %s", passes);
    if (data_number(row, "attempts"))
        view_put_plain(text, "  applied in " VIEW_NUMBER " of " VIEW_NUMBER " attempts",
                       data_number(row, "applied"), data_number(row, "attempts"));
    else if (json_is_false(data_get(row, "root_occurred")))
        view_put_plain(text, "  never tried: no %s ever occurred", root);
    else
        view_put_plain(text, "  never tried");
    if (!example)
        return;
    view_put(text, data_number(example, "step"), data_id(example, "op_id"), "  %s %s",
             data_number(row, "attempts") ? "it first declined" : "though the IR had",
             data_text(example, "text"));
    view_put_plain(text, "  'whynot%s' on op %u says why",
                   data_number(row, "attempts") ? " --trace" : "", data_id(example, "op_id"));
}

static bool is_silent(const json_t *try) {
    return data_is(try, "result", "declined") && !data_get(try, "reason");
}

static void put_remarks(ViewText *text) {
    g_autoptr(json_t) remarks = json_array();
    DATA_EACH (row, text->rows)
        if (data_is(row, "result", "remark"))
            json_array_append(remarks, (json_t *)row);
    if (json_array_size(remarks) == 0)
        return;
    view_put_plain(text, "%s", "");
    view_put_plain(text, "What the compiler said of it, or of the ops inside it:");
    view_put_remarks(text, remarks, MAX_REMARKS_SHOWN);
}

void view_render_whynot(ViewText *text) {
    if (!data_get(text->about, "op")) {
        DATA_EACH (row, text->rows)
            put_pattern(text, row);
        return;
    }
    g_autofree char *place = view_op_place(text->about);
    view_put(text, data_number(text->about, "step"), data_id(text->about, "op_id"), "%s  (%s)",
             data_text(text->about, "text"), place);
    bool is_traced = data_flag(text->arguments, "trace");
    bool has_tries = false;
    bool has_silent = false;
    unsigned applied = 0;
    unsigned hidden = 0;
    DATA_EACH (try, text->rows) {
        const json_t *next = json_array_get(text->rows, try_at + 1);
        uint32_t frame = data_id(try, "frame");
        if (data_is(try, "result", "facts") || data_is(try, "result", "remark"))
            continue;
        if (!has_tries || frame != data_id(json_array_get(text->rows, try_at - 1), "frame")) {
            put_driver(text, try);
            applied = hidden = 0;
        }
        if (applied >= MAX_APPLIED_SHOWN)
            hidden++;
        else
            put_try(text, try, next);
        applied += data_get(try, "step") != NULL;
        has_tries = true;
        has_silent |= is_silent(try);
        if (hidden && frame != data_id(next, "frame"))
            view_put_plain(text, "  ...          %u more", hidden);
    }
    if (!has_tries)
        put_silence(text);
    if ((is_traced || !has_tries) && !data_get(text->about, "pattern") &&
        !data_flag(text->about, "imported"))
        put_facts(text, data_get(text->about, "facts"));
    put_remarks(text);
    if (has_silent && !is_traced) {
        view_put_plain(text, "%s", "");
        view_put_plain(text, "%s reruns the compile, and finds where each pattern gave up.",
                       trace_hint(text));
    }
}
