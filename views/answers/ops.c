/* The answers about the ops of one step: `info`, `outline` and `handles`. */
#include "views/answers/renderers.h"

/* A line that leads to the op `about` at the step of `info`. */
#define PUT(info, about, ...)                                                                      \
    view_put(text, data_number(info, "step"), data_id(about, "op_id"), __VA_ARGS__)

static void put_rest(ViewText *text, const json_t *info, const json_t *list, int64_t count) {
    int64_t more = count - (int64_t)json_array_size(list);
    if (more > 0)
        PUT(info, info, "    and " VIEW_NUMBER " more", more);
}

static void put_step(ViewText *text, const json_t *info, const char *what, const json_t *step) {
    if (!step)
        return;
    g_autofree char *title = view_step_title(step, "kind");
    PUT(step, info, "%s step " VIEW_NUMBER ", %s", what, data_number(step, "step"), title);
    view_put_causes(text, data_number(step, "step"), data_id(info, "op_id"), "  ", step);
}

static char *typed_name(const json_t *value) {
    return g_strjoin(" : ", data_text(value, "name"), data_given(value, "type"), NULL);
}

static void put_operand(ViewText *text, const json_t *info, size_t index, const json_t *operand) {
    const json_t *definition = data_get(operand, "definition");
    g_autofree char *name = typed_name(operand);
    g_autofree char *argument = g_strdup_printf(
        "argument #%u of ^%s in ", data_id(definition, "index"), data_text(definition, "block"));
    if (definition)
        PUT(info, definition, "  #%zu %s  <- %s%s%s", index, name,
            data_get(definition, "block") ? argument : "", data_text(definition, "op"),
            data_flag(definition, "dominates") ? "" : ", which DOES NOT DOMINATE it");
    else
        PUT(info, info, "  #%zu %s  <- nothing in the IR defines it", index, name);
}

static void put_values(ViewText *text, const json_t *info, const json_t *values, int64_t count) {
    DATA_EACH (value, values) {
        g_autofree char *name = typed_name(value);
        int64_t uses = data_number(value, "use_count");
        PUT(info, info, "  %s  " VIEW_NUMBER " use%s", name, uses, history_plural(uses));
        DATA_EACH (use, data_get(value, "uses"))
            PUT(info, use, "    %s#%u of %s",
                data_flag(use, "dominated") ? "" : "NOT DOMINATED: ", data_id(use, "operand"),
                data_text(use, "text"));
        put_rest(text, info, data_get(value, "uses"), uses);
    }
    put_rest(text, info, values, count);
}

/* The list of that name, after its heading if it has an element. */
static const json_t *headed_list(ViewText *text, const json_t *info, const char *key) {
    if (json_array_size(data_get(info, key)))
        view_put_plain(text, "%c%s", g_ascii_toupper(*key), key + 1);
    return data_get(info, key);
}

static void put_references(ViewText *text, const json_t *info) {
    const json_t *operands = headed_list(text, info, "operands");
    DATA_EACH (operand, operands)
        put_operand(text, info, operand_at, operand);
    put_rest(text, info, operands, data_number(info, "operand_count"));
    const json_t *successors = headed_list(text, info, "successors");
    DATA_EACH (block, successors)
        view_put(text, data_number(info, "step"),
                 data_get(block, "first_op_id") ? data_id(block, "first_op_id")
                                                : data_id(info, "op_id"),
                 "  #%zu %s", block_at, data_text(block, "name"));
    put_rest(text, info, successors, data_number(info, "successor_count"));
    put_values(text, info, headed_list(text, info, "results"), data_number(info, "result_count"));
    DATA_EACH (region, data_get(info, "regions")) {
        int64_t blocks = data_number(region, "blocks");
        PUT(info, info, "Region #%zu: " VIEW_NUMBER " block%s%s", region_at, blocks,
            history_plural(blocks), data_flag(region, "graph") ? ", a graph region" : "");
        put_values(text, info, data_get(region, "arguments"),
                   data_number(region, "argument_count"));
    }
}

static void put_entries(ViewText *text, const json_t *info, const char *key) {
    const json_t *entries = headed_list(text, info, key);
    DATA_EACH (entry, entries)
        PUT(info, info, "  %s%s%s", data_text(entry, "name"), data_get(entry, "value") ? " = " : "",
            data_text(entry, "value"));
}

static void put_dominance(ViewText *text, const json_t *info, const json_t *block) {
    const json_t *dominators = data_get(block, "dominators");
    g_autofree char *chain = data_join(dominators, ", ^");
    view_put_plain(text, "Dominance");
    PUT(info, block, "  op #%u of ^%s in region #%u of %s", data_id(block, "position"),
        data_text(block, "name"), data_id(block, "region"), data_text(block, "op"));
    if (data_flag(block, "graph"))
        PUT(info, block, "  a graph region: the order of its ops is free");
    else if (!data_flag(block, "reachable"))
        PUT(info, block, "  the block is unreachable, so its uses are not checked");
    else if (!*chain)
        PUT(info, block, "  the entry block, which dominates its whole region");
    if (*chain)
        PUT(info, block, "  dominated by ^%s%s", chain,
            data_id(block, "dominator_count") > json_array_size(dominators) ? ", ..." : "");
}

void view_render_info(ViewText *text) {
    if (data_flag(text->arguments, "cfg")) {
        view_render_cfg(text);
        view_put_plain(text, "%s", "");
        view_render_dominators(text);
        return;
    }
    const json_t *info = json_array_get(text->rows, 0);
    g_autofree char *place = view_op_place(info);
    PUT(info, info, "%s", data_text(info, "text"));
    PUT(info, info, "%s, %s%s", data_text(info, "op"), place,
        data_flag(info, "invalid") ? ", INVALID" : "");
    put_step(text, info, "Made by", data_get(info, "made_by"));
    put_step(text, info, "Last changed by", data_get(info, "changed_by"));
    put_references(text, info);
    if (data_flag(info, "imported")) {
        view_put_plain(text, "An imported log holds no types, traits, locations or dominance.");
        return;
    }
    put_entries(text, info, "properties");
    if (data_get(info, "opaque_properties")) {
        view_put_plain(text, "Properties");
        PUT(info, info, "  %s", data_text(info, "opaque_properties"));
    }
    put_entries(text, info, "attributes");
    g_autofree char *traits = data_join(headed_list(text, info, "traits"), ", ");
    if (*traits)
        PUT(info, info, "  %s", traits);
    view_put_plain(text, "Location");
    if (data_get(info, "loc") || !data_get(info, "location"))
        PUT(info, info, "  %s", data_get(info, "loc") ? data_text(info, "loc") : "unknown");
    view_put_source(text, data_number(info, "step"), data_id(info, "op_id"), 2, info);
    if (data_get(info, "block"))
        put_dominance(text, info, data_get(info, "block"));
}

void view_render_outline(ViewText *text) {
    DATA_EACH (symbol, text->rows) {
        if (data_id(symbol, "op_id") == data_id(text->about, "selected"))
            text->focus = (guint)symbol_at;
        view_put(text, HISTORY_NONE, data_id(symbol, "op_id"), "%*s%s",
                 2 * (int)data_number(symbol, "depth"), "", data_text(symbol, "text"));
    }
    if (!text->row_count)
        view_put_plain(text, "this IR has no symbol");
}

static void put_transform(ViewText *text, const char *lead, const json_t *transform) {
    int64_t step = data_number(transform, "first_step");
    if (transform)
        view_put(text, step, 0, "%s%s at line %u, from step " VIEW_NUMBER, lead,
                 data_text(transform, "op"), data_id(data_get(transform, "location"), "line"),
                 step);
}

static void put_payload(ViewText *text, const json_t *handle) {
    int64_t count = data_number(handle, "count");
    const json_t *payload = data_get(handle, "payload");
    view_put_plain(text, "%s holds " VIEW_NUMBER "%s", data_text(handle, "name"), count,
                   count ? ":" : "");
    DATA_EACH (op, payload) {
        int64_t end = data_number(op, "erased_at");
        if (data_get(op, "text"))
            PUT(text->about, op, "  %s", data_text(op, "text"));
        else if (end == HISTORY_NONE)
            view_put_plain(text, "  an op that is not in the IR");
        else
            view_put(text, end, 0, "  an op that step " VIEW_NUMBER " erased or replaced", end);
        put_transform(text, "    in ", data_get(op, "erased_in"));
    }
    if (count > (int64_t)json_array_size(payload))
        view_put_plain(text, "  and %zu more", (size_t)count - json_array_size(payload));
}

void view_render_handles(ViewText *text) {
    put_transform(text, "In ", data_get(text->about, "transform"));
    DATA_EACH (handle, text->rows) {
        const char *name = data_text(handle, "name");
        g_autofree char *stale = g_strconcat(name, " is stale: it was consumed by ", NULL);
        if (data_get(handle, "consumed_by"))
            put_transform(text, stale, data_get(handle, "consumed_by"));
        else if (data_get(handle, "parameter"))
            view_put_plain(text, "%s holds %s", name, data_text(handle, "parameter"));
        else
            put_payload(text, handle);
    }
}
