/* A region's control-flow graph and dominator tree, drawn in ASCII. Each row is a block. */
#include "views/answers/renderers.h"

/* Edges that find no lane are only named, and a deeper tree is drawn no further to the right. */
enum { MAX_LANES = 12, MAX_TREE_DEPTH = 24, LANE_COLUMNS = 2 };

static void put_title(ViewText *text, const char *what) {
    const json_t *owner = text->about;
    view_put(text, data_number(owner, "step"), data_id(owner, "op_id"),
             "%s of region #%u of %s%s%s", what, data_id(owner, "region"), data_text(owner, "op"),
             *data_text(owner, "symbol") ? " @" : "", data_text(owner, "symbol"));
}

static uint32_t first_op(const ViewText *text, const json_t *block) {
    return data_get(block, "first_op_id") ? data_id(block, "first_op_id")
                                          : data_id(text->about, "op_id");
}

/* The place of each block among the rows, by name. */
static json_t *index_blocks(const ViewText *text) {
    json_t *places = json_object();
    DATA_EACH (block, text->rows)
        DATA_ADD(places, FIELD(data_text(block, "block"), block_at));
    return places;
}

/* Block i has two rows: 2i for its label, where edges arrive, and 2i + 1 for its last op. All the
 * edges into one block share a lane. */
typedef struct {
    const json_t *sources;
    size_t target, top, bottom;
} Bundle;

typedef struct {
    const json_t *places;
    char *cells;
    int lanes; /* in use; lane 0 is nearest the text */
} Gutter;

static size_t source_row(const Gutter *gutter, const json_t *name) {
    return (2 * (size_t)data_id(gutter->places, json_string_value(name))) + 1;
}

enum { GUTTER_COLUMNS = (MAX_LANES * LANE_COLUMNS) + 1 };

static char *lane_cell(const Gutter *gutter, size_t row, int lane) {
    return gutter->cells + (row * GUTTER_COLUMNS) +
           ((ptrdiff_t)(MAX_LANES - 1 - lane) * LANE_COLUMNS);
}

static int compare_lengths(const void *left, const void *right) {
    const Bundle *a = left;
    const Bundle *b = right;
    return (a->bottom - a->top > b->bottom - b->top) - (a->bottom - a->top < b->bottom - b->top);
}

static bool is_lane_free(const Gutter *gutter, const Bundle *bundle, int lane) {
    for (size_t row = bundle->top; row <= bundle->bottom; row++)
        if (!strchr(" -", *lane_cell(gutter, row, lane)))
            return false;
    return true;
}

static void draw_joint(Gutter *gutter, const Bundle *bundle, int lane, size_t row) {
    char *cell = lane_cell(gutter, row, lane);
    char *end = gutter->cells + ((row + 1) * GUTTER_COLUMNS);
    *cell = row == bundle->top ? '.' : '+';
    if (row == bundle->bottom)
        *cell = '\'';
    while (++cell < end)
        if (*cell == ' ')
            *cell = '-';
    if (row % 2 == 0)
        end[-1] = '>';
}

static void draw_bundle(Gutter *gutter, const Bundle *bundle) {
    int lane = 0;
    while (lane < MAX_LANES && !is_lane_free(gutter, bundle, lane))
        lane++;
    if (lane == MAX_LANES)
        return;
    gutter->lanes = MAX(gutter->lanes, lane + 1);
    for (size_t row = bundle->top; row <= bundle->bottom; row++)
        *lane_cell(gutter, row, lane) = '|';
    draw_joint(gutter, bundle, lane, bundle->target);
    DATA_EACH (source, bundle->sources)
        draw_joint(gutter, bundle, lane, source_row(gutter, source));
}

static void draw_edges(Gutter *gutter, const json_t *blocks) {
    g_autoptr(GArray) bundles = g_array_new(FALSE, FALSE, sizeof(Bundle));
    DATA_EACH (block, blocks) {
        Bundle bundle = {data_get(block, "predecessors"), 2 * block_at, 2 * block_at, 2 * block_at};
        DATA_EACH (source, bundle.sources) {
            bundle.top = MIN(bundle.top, source_row(gutter, source));
            bundle.bottom = MAX(bundle.bottom, source_row(gutter, source));
        }
        if (json_array_size(bundle.sources))
            g_array_append_val(bundles, bundle);
    }
    g_array_sort(bundles, compare_lengths);
    for (guint i = 0; i < bundles->len; i++)
        draw_bundle(gutter, &g_array_index(bundles, Bundle, i));
}

void view_render_cfg(ViewText *text) {
    put_title(text, "Control flow");
    int64_t step = data_number(text->about, "step");
    g_autoptr(json_t) places = index_blocks(text);
    g_autofree char *cells = g_strnfill(2 * text->row_count * GUTTER_COLUMNS, ' ');
    Gutter gutter = {.places = places, .cells = cells};
    draw_edges(&gutter, text->rows);
    int width = (gutter.lanes * LANE_COLUMNS) + 1;
    DATA_EACH (block, text->rows) {
        const char *lanes = cells + (((2 * block_at) + 1) * GUTTER_COLUMNS) - width;
        const json_t *last = data_get(block, "last_op");
        int64_t count = data_number(block, "ops");
        g_autofree char *sources = data_join(data_get(block, "predecessors"), ", ^");
        view_put(text, step, first_op(text, block), "%.*s ^%s: " VIEW_NUMBER " op%s%s%s%s", width,
                 lanes, data_text(block, "block"), count, history_plural(count),
                 *sources ? ", from ^" : "", sources,
                 data_flag(block, "reachable") ? "" : ", unreachable");
        view_put(text, step, last ? data_id(last, "op_id") : first_op(text, block), "%.*s   %s",
                 width, lanes + GUTTER_COLUMNS, last ? data_text(last, "text") : "(empty)");
    }
}

typedef struct {
    size_t place, depth;
    bool is_last;
} Branch;

static void put_tree(ViewText *text) {
    g_autoptr(json_t) places = index_blocks(text);
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Branch));
    g_autoptr(GString) trunks = g_string_new("");
    g_array_append_vals(stack, &(Branch){0, 0, true}, 1);
    while (stack->len) {
        Branch branch = g_array_index(stack, Branch, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        const json_t *block = json_array_get(text->rows, branch.place);
        g_string_truncate(trunks, 2 * MIN(branch.depth, MAX_TREE_DEPTH));
        g_autofree char *under = g_strdup_printf("  (under ^%s)", data_text(block, "dominator"));
        const char *twig = branch.is_last ? "`-" : "|-";
        view_put(text, data_number(text->about, "step"), first_op(text, block), "%s%s^%s%s",
                 trunks->str, branch.depth ? twig : "  ", data_text(block, "block"),
                 branch.depth > MAX_TREE_DEPTH ? under : "");
        g_string_append(trunks, branch.is_last ? "  " : "| ");
        const json_t *children = data_get(block, "dominates");
        for (size_t i = json_array_size(children); i-- > 0;) {
            Branch child = {data_id(places, json_string_value(json_array_get(children, i))),
                            branch.depth + 1, i + 1 == json_array_size(children)};
            /* Blocks of a damaged recording may share a name. */
            if (json_object_del(places, json_string_value(json_array_get(children, i))) == 0)
                g_array_append_val(stack, child);
        }
    }
}

void view_render_dominators(ViewText *text) {
    put_title(text, "Dominator tree");
    if (text->row_count)
        put_tree(text);
    DATA_EACH (block, text->rows)
        if (!data_flag(block, "reachable"))
            view_put(text, data_number(text->about, "step"), first_op(text, block),
                     "  ^%s is unreachable", data_text(block, "block"));
}
