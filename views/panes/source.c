#include "views/panes/source.h"

#include "history/store/source_files.h"

enum { SHIFT_COLUMNS = 16, TAB_COLUMNS = 8, MAX_OPS_ASKED_FOR_A_FILE = 256 };

struct ViewSource {
    ViewPane pane;
    const Debugger *debugger;
    const HistorySourceFile *file; /* NULL until an op names one that can be read */
    uint32_t name;                 /* its term */
    bool has_met_front_end;
    uint32_t searched_root;

    const IrOp *root;
    uint32_t op;    /* the IR's cursor is on it */
    GArray *counts; /* guint: the ops of each line, by its number. Empty until it is needed */

    int line; /* from 1; 0 if the op has none */
    int top, shift;
    bool lost;   /* `line` may be out of view */
    bool chosen; /* by the user */
};

static int line_count(const ViewSource *source) {
    return source->file ? (int)source->file->lines->len : 0;
}

static const char *file_name(const ViewSource *source, uint32_t term) {
    return ir_term_start(history_terms(debugger_history(source->debugger)), term);
}

static bool open_file(ViewSource *source, uint32_t name) {
    if (!name || name == source->name)
        return name != 0;
    const HistorySourceFile *file =
        history_source_file(debugger_history(source->debugger), file_name(source, name));
    if (file->lines->len == 0)
        return false;
    source->file = file;
    source->name = name;
    source->has_met_front_end |= file->origin != HISTORY_SOURCE_INPUT;
    source->top = 0;
    g_array_set_size(source->counts, 0);
    return true;
}

/* A module's own location seldom names the front end's file. */
static void look_for_front_end(ViewSource *source) {
    const IrOp *op = source->root;
    for (int i = 0; op && !source->has_met_front_end && i < MAX_OPS_ASKED_FOR_A_FILE; i++) {
        open_file(source, op->location.file);
        op = ir_op_walk(source->root, op);
    }
}

void view_source_show(ViewSource *source, const IrOp *root, const IrOp *op) {
    source->root = root;
    if (!op || op->node.id == source->op)
        return;
    if (root->node.id != source->searched_root)
        look_for_front_end(source);
    source->searched_root = root->node.id;
    source->op = op->node.id;
    bool has_line = op->location.line && open_file(source, op->location.file) &&
                    op->location.line <= (uint32_t)line_count(source);
    source->line = has_line ? (int)op->location.line : 0;
    source->lost = true;
}

bool view_source_has_met_front_end(const ViewSource *source) {
    return source->has_met_front_end;
}

IrLocation view_source_place(const ViewSource *source) {
    return (IrLocation){.file = source->line ? source->name : 0, .line = (uint32_t)source->line};
}

/* The op of the selected line that follows the op `after`, around the end; or 0. */
static uint32_t op_of_line(const ViewSource *source, uint32_t after) {
    uint32_t first = 0;
    bool is_past = after == 0;
    for (const IrOp *op = source->root; op && source->line; op = ir_op_walk(source->root, op)) {
        if (op->location.file == source->name && op->location.line == (uint32_t)source->line) {
            if (is_past)
                return op->node.id;
            first = first ? first : op->node.id;
        }
        is_past |= op->node.id == after;
    }
    return first;
}

uint32_t view_source_take_choice(ViewSource *source) {
    bool chosen = source->chosen;
    source->chosen = false;
    return chosen ? op_of_line(source, 0) : 0;
}

static guint count_of(ViewSource *source, int line) {
    if (source->counts->len == 0) {
        g_array_set_size(source->counts, (guint)line_count(source) + 1);
        for (const IrOp *op = source->root; op; op = ir_op_walk(source->root, op))
            if (op->location.file == source->name && op->location.line < source->counts->len)
                g_array_index(source->counts, guint, op->location.line)++;
    }
    return g_array_index(source->counts, guint, line);
}

static void title(ViewPane *pane, ViewLine *left, ViewLine *right) {
    ViewSource *source = (ViewSource *)pane;
    view_line_add(left, VIEW_HEADING, "Source");
    if (!source->file)
        return;
    g_autofree char *name = g_path_get_basename(file_name(source, source->name));
    view_line_add(left, VIEW_HEADING, " %s", name);
    if (source->line)
        view_line_add(left, VIEW_HEADING, ":%d", source->line);
    if (source->file->origin == HISTORY_SOURCE_NEWER)
        view_line_add(right, VIEW_WARNING, "newer than the recording");
}

static ViewLine *text_of(const ViewSource *source, int number, ViewRole role) {
    ViewLine *text = view_line_new();
    IrSlice rest = g_array_index(source->file->lines, IrSlice, number - 1);
    int column = 0;
    for (const char *tab; (tab = memchr(rest.data, '\t', rest.size));) {
        size_t start = text->text->len;
        view_line_add_slice(text, role, (IrSlice){rest.data, (size_t)(tab - rest.data)});
        column += view_line_columns(text, start, text->text->len);
        view_line_repeat(text, role, " ", TAB_COLUMNS - (column % TAB_COLUMNS));
        column = 0;
        rest = (IrSlice){tab + 1, rest.size - (size_t)(tab + 1 - rest.data)};
    }
    view_line_add_slice(text, role, rest);
    return text;
}

static void frame_line(ViewSource *source) {
    int height = source->pane.body.height;
    if (source->lost && source->line &&
        (source->line <= source->top || source->line > source->top + height))
        source->top = source->line - 1 - (height / 2);
    source->lost = false;
    source->top = CLAMP(source->top, 0, MAX(line_count(source) - height, 0));
}

static void draw_line(ViewSource *source, int number, const GRegex *regex, ViewLine *line) {
    bool selected = number == source->line;
    guint count = count_of(source, number);
    view_line_add(line, VIEW_HEADING, selected ? "▌" : " ");
    view_line_add(line, VIEW_DIM, "%*d ", g_snprintf(NULL, 0, "%d", line_count(source)), number);
    if (count)
        view_line_add(line, VIEW_NOTE, "%4u%s ", count, selected ? "›" : " ");
    else
        view_line_add(line, VIEW_PLAIN, "%6s", "");
    g_autoptr(ViewLine) text = text_of(source, number, count ? VIEW_PLAIN : VIEW_DIM);
    view_line_copy(line, text, view_line_advance(text, 0, source->shift), SIZE_MAX);
    view_line_fit(line, source->pane.body.width);
    if (selected)
        view_line_accent(line, 0, SIZE_MAX, source->pane.focused ? VIEW_SELECTED : VIEW_HEADING);
    view_line_accent_matches(line, source->pane.focused ? regex : NULL);
}

static void draw(ViewPane *pane, GPtrArray *canvas, const GRegex *regex) {
    ViewSource *source = (ViewSource *)pane;
    frame_line(source);
    for (int row = 0; row < MIN(pane->body.height, MAX(line_count(source) - source->top, 1));
         row++) {
        g_autoptr(ViewLine) line = view_line_new();
        if (source->file)
            draw_line(source, source->top + row + 1, regex, line);
        else
            view_line_add(line, VIEW_DIM, " no location here names a file that can be read");
        view_canvas_put(canvas, pane->body, row, line);
    }
}

static void choose(ViewSource *source, int64_t line) {
    source->line = (int)MIN(MAX(line, 1), line_count(source));
    source->lost = source->chosen = true;
}

static void move(ViewPane *pane, int count) {
    ViewSource *source = (ViewSource *)pane;
    choose(source, (int64_t)(source->line ? source->line : source->top) + count);
}

static void scroll_lines(ViewPane *pane, int count) {
    ViewSource *source = (ViewSource *)pane;
    frame_line(source);
    source->top = (int)CLAMP((int64_t)source->top + count, 0, line_count(source));
    if (pane->focused)
        move(pane, count);
}

static void shift(ViewPane *pane, int count) {
    ViewSource *source = (ViewSource *)pane;
    source->shift = (int)CLAMP(source->shift + ((int64_t)count * SHIFT_COLUMNS), 0, G_MAXINT16);
}

static void edge(ViewPane *pane, int direction) {
    choose((ViewSource *)pane, direction < 0 ? 1 : G_MAXINT);
}

static ViewLink click(ViewPane *pane, G_GNUC_UNUSED int column, int row) {
    ViewSource *source = (ViewSource *)pane;
    choose(source, source->top + row + 1);
    return (ViewLink){.kind = VIEW_LINK_NONE};
}

static bool search(ViewPane *pane, const GRegex *regex, int direction) {
    ViewSource *source = (ViewSource *)pane;
    int count = line_count(source);
    for (int i = 1; i <= count; i++) {
        int number = 1 + ((source->line - 1 + count + (direction * i) + count) % count);
        g_autoptr(ViewLine) text = text_of(source, number, VIEW_PLAIN);
        if (g_regex_match(regex, text->text->str, 0, NULL)) {
            choose(source, number);
            return true;
        }
    }
    return false;
}

static ViewLink open_line(ViewPane *pane) {
    const ViewSource *source = (ViewSource *)pane;
    return (ViewLink){VIEW_LINK_OP, HISTORY_NONE, HISTORY_NONE, op_of_line(source, source->op)};
}

static void follow(ViewPane *pane) {
    ViewSource *source = (ViewSource *)pane;
    source->root = NULL;
    source->op = 0;
    g_array_set_size(source->counts, 0);
}

static void reset(ViewPane *pane) {
    ViewSource *source = (ViewSource *)pane;
    *source = (ViewSource){.pane = *pane, .debugger = source->debugger, .counts = source->counts};
}

static void free_pane(ViewPane *pane) {
    g_array_unref(((ViewSource *)pane)->counts);
    g_free(pane);
}

ViewPane *view_source_new(const Debugger *debugger) {
    static const char *const hints[] = {"help", "open",  "became",        "step",
                                        "back", "focus", "toggle source", NULL};
    static const ViewPaneOps ops = {"source", hints, free_pane, reset,        follow,
                                    title,    draw,  move,      scroll_lines, shift,
                                    edge,     click, search,    open_line};
    ViewSource *source = g_new(ViewSource, 1);
    *source = (ViewSource){
        .pane.ops = &ops, .debugger = debugger, .counts = g_array_new(FALSE, TRUE, sizeof(guint))};
    return &source->pane;
}
