/* Two compiles compared to their ends. The first recording is called A, and the second B. */
#include "views/answers/renderers.h"

#include "ir/escape.h"

enum {
    MAX_CAUSES = 12,
    MAX_FOR_A_CAUSE = 8,
    MAX_LINES_NAMED = 4,
    SUMMARY_CAUSES = 3,
    SUMMARY_FOR_A_CAUSE = 3,
    SHARED_CHARACTERS = 24, /* of two texts, around the part that differs */
    MAX_DIFFERING_BYTES = 110,
    SAME_OPS_SHOWN = 2,
    MAX_WRAPPED_ROWS = 6,
    MAX_IDLE_PASSES = 20,
    USUAL_COLUMNS = 160,
};

/* The part of `own` that differs from `other`, with a little of what they share. */
static char *differing_part(const char *own, const char *other) {
    size_t start = 0;
    size_t end = strlen(own);
    while (own[start] && own[start] == other[start])
        start++;
    for (size_t other_end = strlen(other);
         end > start && other_end > start && own[end - 1] == other[other_end - 1]; other_end--)
        end--;
    end = MIN(MIN(end + (SHARED_CHARACTERS / 2), start + MAX_DIFFERING_BYTES), strlen(own));
    start -= MIN(start, SHARED_CHARACTERS);
    for (int left = SHARED_CHARACTERS;
         left && start && (g_ascii_isalnum(own[start - 1]) || own[start - 1] == '_'); left--)
        start--;
    return g_strdup_printf("%s%.*s%s", start ? "..." : "", (int)(end - start), own + start,
                           own[end] ? "..." : "");
}

static char *line_list(const json_t *difference) {
    GString *list = g_string_new("");
    const char *file = "";
    DATA_EACH (line, data_get(difference, "lines")) {
        const json_t *at = data_get(line, "location");
        if (!at || line_at >= MAX_LINES_NAMED)
            continue;
        g_autofree char *name = g_path_get_basename(data_text(at, "file"));
        bool is_new = !data_is(at, "file", file);
        file = data_text(at, "file");
        g_string_append_printf(list, "%s%s%s%u", list->len ? ", " : "  at ", is_new ? name : "",
                               is_new ? ":" : "", data_id(at, "line"));
    }
    if (list->len && data_id(difference, "line_count") > MAX_LINES_NAMED)
        g_string_append(list, ", ...");
    return g_string_free(list, FALSE);
}

static void put_values(ViewText *text, int64_t step, int indent, const json_t *difference) {
    g_autofree char *a = differing_part(data_text(difference, "a"), data_text(difference, "b"));
    g_autofree char *b = differing_part(data_text(difference, "b"), data_text(difference, "a"));
    view_put(text, step, 0, "%*sA: %s", indent, "", *a ? a : "(none)");
    view_put(text, step, 0, "%*sB: %s", indent, "", *b ? b : "(none)");
}

static void put_difference(ViewText *text, int64_t step, int indent, const json_t *difference) {
    const char *op = data_text(difference, "op");
    g_autofree char *lines = line_list(difference);
    if (!data_get(difference, "part")) {
        view_put(text, step, 0, "%*s%s%s%s: %u -> %u%s", indent, "", data_text(difference, "a_op"),
                 data_get(difference, "a_op") ? ", now " : "", op, data_id(difference, "a"),
                 data_id(difference, "b"), lines);
        return;
    }
    if (!data_get(difference, "a") && !data_get(difference, "b")) {
        view_put(text, step, 0, "%*s%s: in another order, or with other operands%s", indent, "", op,
                 lines);
        return;
    }
    uint32_t ops = data_id(difference, "ops");
    view_put(text, step, 0, "%*s%s: %s differs on %u op%s%s", indent, "", op,
             data_text(difference, "part"), ops, history_plural(ops), lines);
    put_values(text, step, indent + 2, difference);
}

/* "by AddOne on my.op, step 12 of B, at File.cpp:30", or "". */
static char *rule_phrase(const json_t *cause) {
    if (!data_get(cause, "step"))
        return g_strdup("");
    g_autofree char *title = view_step_title(cause, "kind");
    const json_t *cxx = data_get(cause, "cxx");
    g_autofree char *place =
        g_strdup_printf(", at %s:%u", data_text(cxx, "file"), data_id(cxx, "line"));
    return g_strdup_printf("by %s, step " VIEW_NUMBER " of %c%s", title, data_number(cause, "step"),
                           g_ascii_toupper(*data_text(cause, "side")), cxx ? place : "");
}

static const char *change_phrase(const json_t *pass) {
    if (data_is(pass, "change", "added"))
        return ", which only B runs";
    if (data_is(pass, "change", "removed"))
        return ", which only A runs";
    if (data_is(pass, "change", "unreached"))
        return ", which one compile did not reach";
    return data_is(pass, "change", "options") ? ", which has other options" : "";
}

/* All passes of a run that one side lacks are one cause. */
static char *cause_key(const json_t *difference) {
    const json_t *pass = data_get(data_get(difference, "cause"), "pass");
    if (pass && !(data_get(pass, "a_step") && data_get(pass, "b_step")))
        return g_strconcat(data_get(pass, "a_step") ? "A" : "B", data_text(difference, "symbol"),
                           NULL);
    return g_strdup_printf(VIEW_NUMBER, data_number(pass, "number"));
}

/* A layout or a tile size is mostly gone from the final IR. */
static void put_beginning(ViewText *text, int64_t step, const json_t *group) {
    const json_t *example = NULL;
    DATA_EACH (difference, group)
        example = example ? example : data_get(difference, "began_as");
    DATA_EACH (difference, data_get(example, "differences")) {
        if (!data_get(difference, "part"))
            continue;
        view_put(text, step, 0, "  it began as another %s on %s:", data_text(difference, "part"),
                 data_text(difference, "op"));
        put_values(text, step, 4, difference);
        return;
    }
}

static json_t *sure_ones_first(const json_t *differences) {
    json_t *sorted = json_array();
    for (int guess = 0; guess <= 1; guess++)
        DATA_EACH (difference, differences)
            if (data_flag(data_get(difference, "cause"), "guess") == guess)
                json_array_append(sorted, json_array_get(differences, difference_at));
    return sorted;
}

/* `differences` are those that one pass caused. */
static void put_cause(ViewText *text, const json_t *differences, size_t most) {
    g_autoptr(json_t) group = sure_ones_first(differences);
    const json_t *first = json_array_get(group, 0);
    bool is_guessing = data_flag(data_get(first, "cause"), "guess");
    const json_t *pass = data_get(data_get(first, "cause"), "pass");
    int64_t step = data_number(pass, "a_step");
    const char *title = "";
    view_put_plain(text, "%s", "");
    if (pass && !(data_get(pass, "a_step") && data_get(pass, "b_step")))
        view_put(text, step, 0, "From a run of @%s that only %c has:", data_text(first, "symbol"),
                 data_get(pass, "a_step") ? 'A' : 'B');
    else if (pass)
        view_put(text, step, 0, "%s %s (%u)%s:", is_guessing ? "Perhaps from" : "From",
                 data_text(pass, "name"), data_id(pass, "number"), change_phrase(pass));
    else
        view_put_plain(text, "Only in a name, or in what one release prints for every such op:");
    put_beginning(text, step, group);
    for (size_t i = 0; i < MIN(json_array_size(group), most); i++) {
        const json_t *difference = json_array_get(group, i);
        const json_t *cause = data_get(difference, "cause");
        g_autofree char *rule = rule_phrase(cause);
        if (data_flag(cause, "guess") && !is_guessing) {
            view_put_plain(text, "  and perhaps:");
            is_guessing = true;
        }
        if (*rule && !data_is(cause, "title", title))
            view_put(text, step, 0, "  %s", rule);
        title = data_text(cause, "title");
        put_difference(text, step, *rule ? 4 : 2, difference);
    }
    if (json_array_size(group) > most)
        view_put_plain(text, "  and %zu more", json_array_size(group) - most);
}

/* Returns whether that compile ended well. */
static bool put_if_early(ViewText *text, const char *field, char side) {
    if (data_is(text->about, field, "failure"))
        view_put_plain(text, "The compile of %c failed; 'why' says how.", side);
    else if (data_is(text->about, field, "cut-short"))
        view_put_plain(text, "%c was cut short, so its last IR is not the compile's final one.",
                       side);
    return data_is(text->about, field, "success");
}

static void put_ending(ViewText *text, const json_t *differences) {
    view_put_plain(text, "A is %s, and B is %s.", data_text(text->about, "a"),
                   data_text(text->about, "b"));
    bool are_whole = put_if_early(text, "a_ending", 'A');
    are_whole &= put_if_early(text, "b_ending", 'B');
    if (!are_whole)
        view_put_plain(text, "As far as they got, they have %s IR.",
                       data_flag(text->about, "same_final_ir") ? "the same" : "different");
    else if (data_flag(text->about, "same_final_ir"))
        view_put_plain(
            text, "They end in the same IR, so any difference in the result arises below MLIR.");
    else if (data_flag(text->about, "same_translated_ir"))
        view_put_plain(text, "They end in different IR, but hand the same IR to the back end. So a "
                             "difference in that code arises below MLIR.");
    else if (differences && !json_array_size(differences))
        view_put_plain(
            text,
            "They end in different IR: the same ops, in another order or with other operands.");
    else
        view_put_plain(text, "They end in different IR.");
}

static void put_outcome(ViewText *text, const json_t *differences, size_t causes, size_t each) {
    put_ending(text, differences);
    g_autoptr(json_t) groups = json_object();
    DATA_EACH (difference, differences) {
        g_autofree char *key = cause_key(difference);
        if (!data_get(groups, key))
            DATA_ADD(groups, FIELD(key, json_array()));
        json_array_append(data_get(groups, key), (json_t *)difference);
    }
    size_t shown = 0;
    const char *key;
    json_t *group;
    json_object_foreach (groups, key, group)
        if (shown++ < causes)
            put_cause(text, group, each);
    if (shown > causes) {
        view_put_plain(text, "%s", "");
        view_put_plain(text, "%zu more causes follow in %s.", shown - causes,
                       causes == SUMMARY_CAUSES ? "'compare --outcome'" : "--json");
    }
}

static char *fate_phrase(const json_t *pass) {
    const json_t *undoer = data_get(pass, "undone_by");
    uint32_t lines = data_id(pass, "line_count");
    if (data_flag(pass, "lasting"))
        return lines ? g_strdup_printf("lasts, on %u line%s", lines, history_plural(lines))
                     : g_strdup("lasts, in the order of ops or their operands");
    if (!data_get(pass, "lasting"))
        return g_strdup("may last: its lines differed already");
    if (undoer)
        return g_strdup_printf("undone by %s (%u)", data_text(undoer, "name"),
                               data_id(undoer, "number"));
    return g_strdup("makes no difference");
}

static void put_pass(ViewText *text, const json_t *pass) {
    enum { INDENT = 15 };
    int64_t step = data_number(pass, "a_step");
    if (data_is(pass, "change", "unreached")) {
        view_put(text, step, 0, "%4u  %-8s %s: one compile ended before it",
                 data_id(pass, "number"), "", data_text(pass, "name"));
        return;
    }
    g_autofree char *fate = fate_phrase(pass);
    view_put(text, step, 0, "%4u  %-8s %s: %s", data_id(pass, "number"), data_text(pass, "change"),
             data_text(pass, "name"), fate);
    DATA_EACH (option, data_get(pass, "options"))
        view_put(text, step, 0, "%*s%s: %s -> %s", INDENT, "", data_text(option, "name"),
                 data_get(option, "a") ? data_text(option, "a") : "(none)",
                 data_get(option, "b") ? data_text(option, "b") : "(none)");
    const json_t *example = data_get(pass, "example");
    if (!example)
        return;
    const json_t *at = data_get(example, "location");
    const json_t *differences = data_get(example, "differences");
    g_autofree char *name = g_path_get_basename(data_text(at, "file"));
    g_autofree char *place = g_strdup_printf(" at %s:%u", name, data_id(at, "line"));
    g_autofree char *rule = rule_phrase(data_get(example, "cause"));
    view_put(text, step, 0, "%*sfor example%s%s%s:", INDENT, "", at ? place : "", *rule ? ", " : "",
             rule);
    for (size_t i = 0; i < MIN(json_array_size(differences), SUMMARY_FOR_A_CAUSE); i++)
        put_difference(text, step, INDENT + 2, json_array_get(differences, i));
    if (!json_array_size(differences))
        view_put(text, step, 0, "%*sthe same ops, in another order or with other operands",
                 INDENT + 2, "");
}

static void put_counts(ViewText *text, const json_t *passes) {
    static const char *const CHANGES[] = {"added", "removed", "options", "effect", "same"};
    size_t counts[G_N_ELEMENTS(CHANGES)] = {0};
    size_t lasting = 0;
    DATA_EACH (pass, passes) {
        lasting += data_flag(pass, "lasting") && !data_is(pass, "change", "unreached");
        for (size_t i = 0; i < G_N_ELEMENTS(CHANGES); i++)
            counts[i] += data_is(pass, "change", CHANGES[i]);
    }
    view_put_plain(text, "%s", "");
    view_put_plain(text,
                   "Passes: %zu added, %zu removed, %zu with other options, %zu with another "
                   "effect, %zu the same.",
                   counts[0], counts[1], counts[2], counts[3], counts[4]);
    view_put_plain(text, "%zu of them make%s a difference that lasts.", lasting,
                   lasting == 1 ? "s" : "");
}

static bool is_idle(const json_t *pass) {
    return !data_is(pass, "change", "same") && !data_flag(pass, "changed") &&
           json_is_false(data_get(pass, "lasting")) && !data_get(pass, "undone_by");
}

static void put_passes(ViewText *text) {
    size_t idle = 0;
    DATA_EACH (pass, text->rows)
        idle += is_idle(pass);
    put_ending(text, NULL);
    view_put_plain(text, "%s", "");
    const json_t *before = NULL;
    DATA_EACH (pass, text->rows) {
        if (data_is(pass, "change", "same") || (idle > MAX_IDLE_PASSES && is_idle(pass)))
            continue;
        const json_t *symbols = data_get(pass, "only_on");
        if (data_number(pass, "a_run") !=
                MAX(data_number(before, "a_run"), before ? HISTORY_NONE : 0) ||
            data_number(pass, "b_run") !=
                MAX(data_number(before, "b_run"), before ? HISTORY_NONE : 0))
            view_put_plain(
                text, "the run of @%s%s:", data_text(pass, "symbol"),
                data_get(pass, "a_run") && data_get(pass, "b_run") ? "" : ", which only one has");
        if (symbols && !json_equal(symbols, data_get(before, "only_on")))
            view_put_plain(text, "only on @%s%s:", json_string_value(json_array_get(symbols, 0)),
                           json_array_size(symbols) > 1 ? " and others" : "");
        else if (!symbols && data_get(before, "only_on"))
            view_put_plain(text, "on all:");
        put_pass(text, pass);
        before = pass;
    }
    put_counts(text, text->rows);
    if (idle > MAX_IDLE_PASSES)
        view_put_plain(text, "%zu that differ but never changed the IR are listed only by --json.",
                       idle);
}

/* One `row` of the op's text, when that is wrapped. It is ASCII, so that bytes are columns. */
static char *op_column(const json_t *op, int columns, int row) {
    g_autofree char *safe = ir_escape(data_text(op, "text"));
    g_autofree char *plain = g_str_to_ascii(safe, "C");
    int indent = (int)MIN(data_id(op, "depth"), (uint32_t)columns / 4);
    int room = columns - indent;
    return g_strdup_printf("%*s%-*.*s", indent, "", room, room,
                           plain + MIN((size_t)row * (size_t)room, strlen(plain)));
}

/* Two ops that differ are wrapped, since the difference may lie anywhere in them. */
static void put_pair(ViewText *text, int64_t step, const json_t *pair, int columns) {
    const json_t *a = data_get(pair, "a");
    const json_t *b = data_get(pair, "b");
    const char *one_sided = a ? "<" : ">";
    const char *paired = data_flag(pair, "same") ? " " : "|";
    for (int row = 0; row < (a && b && !data_flag(pair, "same") ? MAX_WRAPPED_ROWS : 1); row++) {
        g_autofree char *left = op_column(a, columns, row);
        g_autofree char *right = op_column(b, columns, row);
        if (!*g_strchomp(right) && !left[strspn(left, " ")])
            break;
        view_put(text, step, data_id(a, "op_id"), "%s %s %s", left, a && b ? paired : one_sided,
                 right);
    }
    /* An alias, or the end of the last row, may hide what differs. */
    DATA_EACH (difference, data_get(pair, "differences")) {
        if (strstr(data_text(a, "text"), data_text(difference, "a")) &&
            strstr(data_text(b, "text"), data_text(difference, "b")))
            continue;
        view_put(text, step, data_id(a, "op_id"), "  ^ its %s:", data_text(difference, "part"));
        put_values(text, step, 4, difference);
    }
}

static bool is_near_difference(const json_t *rows, size_t at) {
    for (size_t i = at - MIN(at, SAME_OPS_SHOWN); i <= at + SAME_OPS_SHOWN; i++)
        if (json_array_get(rows, i) && !data_flag(json_array_get(rows, i), "same"))
            return true;
    return false;
}

void view_render_side_by_side(ViewText *text) {
    const json_t *pass = data_get(text->about, "pass");
    int columns = MAX(((text->columns ? text->columns : USUAL_COLUMNS) - 4) / 2, 1);
    int64_t step = data_number(pass, "a_step");
    g_autoptr(json_t) first =
        DATA(FIELD("text", data_take_text(g_strdup_printf("step " VIEW_NUMBER " of %s", step,
                                                          data_text(text->about, "a")))));
    g_autofree char *heading = op_column(first, columns, 0);
    size_t differing = 0;
    DATA_EACH (row, text->rows)
        differing += !data_flag(row, "same");
    view_put_plain(text, "After %s (%u)%s: %zu of %zu ops differ", data_text(pass, "name"),
                   data_id(pass, "number"), change_phrase(pass), differing, text->row_count);
    view_put_plain(text, "%s   step " VIEW_NUMBER " of %s", heading, data_number(pass, "b_step"),
                   data_text(text->about, "b"));
    size_t hidden = 0;
    DATA_EACH (row, text->rows) {
        bool is_shown = !differing || is_near_difference(text->rows, row_at);
        hidden += !is_shown;
        if (hidden && (is_shown || row_at + 1 == text->row_count))
            view_put_plain(text, "%*s... %zu op%s alike", MAX(columns - 8, 0), "", hidden,
                           history_plural((int64_t)hidden));
        if (!is_shown)
            continue;
        hidden = 0;
        put_pair(text, step, row, columns);
    }
}

void view_render_compare(ViewText *text) {
    if (data_flag(text->arguments, "passes")) {
        put_passes(text);
    } else if (data_flag(text->arguments, "outcome")) {
        put_outcome(text, text->rows, MAX_CAUSES, MAX_FOR_A_CAUSE);
    } else if (data_get(text->arguments, "after")) {
        view_render_side_by_side(text);
    } else if (data_get(text->about, "outcome")) {
        put_outcome(text, data_get(text->about, "outcome"), SUMMARY_CAUSES, SUMMARY_FOR_A_CAUSE);
        put_counts(text, data_get(text->about, "passes"));
        view_put_plain(text, "%s", "");
        view_put_parting(text);
    } else {
        if (data_flag(text->about, "same_final_ir"))
            put_ending(text, NULL);
        view_put_parting(text);
    }
}
