#include "history/explain/loop_watch.h"

#include "ir/print/print.h"

enum {
    UNWATCHED_STEPS = 256, /* most calls of a driver end sooner */
    UNWATCHED_CALLS = 64,  /* most passes call a driver less often */
    MIN_CYCLES = 16,
    /* The window doubles. The less a run repeats itself, the longer it is given. */
    EXACT_WINDOW = 1 << 10,
    GROWING_WINDOW = 1 << 12,
    CALLER_WINDOW = 1 << 14,
    DRIFTING_WINDOW = 1 << 16,
    /* A driver with a higher cap on its iterations counts as having none. */
    MAX_CAP = DRIFTING_WINDOW / 4,
    TERM_BYTES = 512,
};

typedef struct {
    uint32_t shape;  /* the rule and the kinds of its edits */
    uint32_t forms;  /* that, with the types and attributes that it wrote */
    uint32_t places; /* the old nodes that it named */
    uint32_t op_count;
    guint first_form; /* in Window.forms */
} Trace;

/* The latest steps of one frame. */
typedef struct {
    uint32_t frame;
    uint32_t length;  /* 0 while the frame is not watched */
    uint32_t horizon; /* the last node before the window */
    GArray *traces;
    GArray *forms; /* uint32_t; kept in a DRIFTING_WINDOW only */
    IrEditReader reader;
    GArray *leaves; /* the watch's */
} Window;

struct LoopWatch {
    Window driver, caller;
    int64_t driver_steps, driver_calls;
    GArray
        *leaves; /* uint32_t, by the first result of each op that has no operands: the op's form */
};

static void init_window(Window *window, GArray *leaves) {
    window->leaves = leaves;
    window->traces = g_array_new(FALSE, FALSE, sizeof(Trace));
    window->forms = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    ir_edit_reader_init(&window->reader);
}

static void clear_window(Window *window) {
    g_array_unref(window->traces);
    g_array_unref(window->forms);
    ir_edit_reader_clear(&window->reader);
}

LoopWatch *loop_watch_new(void) {
    LoopWatch *watch = g_new0(LoopWatch, 1);
    watch->leaves = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    init_window(&watch->driver, watch->leaves);
    init_window(&watch->caller, watch->leaves);
    return watch;
}

void loop_watch_free(LoopWatch *watch) {
    if (!watch)
        return;
    clear_window(&watch->driver);
    clear_window(&watch->caller);
    g_array_unref(watch->leaves);
    g_free(watch);
}

int64_t loop_watch_limit(const char *detail, const char *name) {
    const char *at = strstr(detail, name);
    return at && at[strlen(name)] == '=' ? g_ascii_strtoll(at + strlen(name) + 1, NULL, 10) : -1;
}

static uint32_t mix(uint32_t hash, uint32_t number) {
    return (uint32_t)(((((uint64_t)hash << 32) | number) + 1) * 0x9E3779B97F4A7C15U >> 32) ^ hash;
}

static void name_node(const Window *window, Trace *trace, uint32_t node) {
    trace->places = mix(trace->places, node <= window->horizon ? node : UINT32_MAX);
}

static void follow_leaves(LoopWatch *watch, const HistoryNewStep *step) {
    IrEditReader *reader = &watch->driver.reader;
    ir_edit_reader_start(reader, step->edits);
    for (IrEdit edit; ir_edit_next(reader, &edit);) {
        if (!ir_edit_kind(edit.kind)->has_state || edit.operand_count ||
            edit.node >= step->last_node)
            continue;
        if (edit.node + 1 >= watch->leaves->len)
            g_array_set_size(watch->leaves, step->last_node + 1);
        g_array_index(watch->leaves, uint32_t, edit.node + 1) = edit.form;
    }
}

/* An op's own form, and those of the constants that it uses: either may hold a counter's bound. */
static void keep_forms(Window *window, IrTerms *terms, const IrEdit *edit) {
    g_array_append_val(window->forms, edit->form);
    for (uint32_t i = 0; i < edit->operand_count; i++) {
        uint32_t leaf = edit->refs[i] < window->leaves->len
                            ? g_array_index(window->leaves, uint32_t, edit->refs[i])
                            : 0;
        const IrForm *form = leaf ? ir_form(terms, leaf) : NULL;
        if (form && (form->traits & WIRE_TRAIT_CONSTANT))
            g_array_append_val(window->forms, form->term);
    }
}

static void add_trace(Window *window, const HistoryNewStep *step) {
    Trace trace = {step->rule, step->rule, 0, step->op_count, window->forms->len};
    name_node(window, &trace, step->op);
    ir_edit_reader_start(&window->reader, step->edits);
    for (IrEdit edit = {0}; ir_edit_next(&window->reader, &edit); edit = (IrEdit){0}) {
        trace.shape = mix(trace.shape, edit.kind);
        trace.forms = mix(mix(trace.forms, edit.kind), edit.form);
        name_node(window, &trace, edit.node);
        name_node(window, &trace, edit.parent);
        name_node(window, &trace, edit.after);
        name_node(window, &trace, edit.value);
        for (uint32_t i = 0; i < edit.operand_count + edit.successor_count; i++)
            name_node(window, &trace, edit.refs[i]);
        if (edit.form && window->length == DRIFTING_WINDOW)
            keep_forms(window, step->terms, &edit);
    }
    g_array_append_val(window->traces, trace);
}

typedef enum { BY_SHAPE = 0, BY_FORMS = 1, BY_PLACES = 2 } Likeness;

static bool alike(const Trace *one, const Trace *other, unsigned by) {
    return one->shape == other->shape && (!(by & BY_FORMS) || one->forms == other->forms) &&
           (!(by & BY_PLACES) || one->places == other->places);
}

/* The least period, from the longest border as in Knuth, Morris and Pratt's search. */
static uint32_t least_period(const Trace *traces, uint32_t count, unsigned by) {
    g_autofree uint32_t *borders = g_new0(uint32_t, count);
    for (uint32_t i = 1, border = 0; i < count; i++) {
        while (border && !alike(&traces[i], &traces[border], by))
            border = borders[border - 1];
        border += alike(&traces[i], &traces[border], by);
        borders[i] = border;
    }
    return count - borders[count - 1];
}

/* Places are compared in the second half alone, as the first cycles use what came just before the
 * window. The rest is compared throughout, or one step could make what the others use up. */
static uint32_t find_period(const Window *window, unsigned by) {
    const Trace *traces = &g_array_index(window->traces, Trace, 0);
    uint32_t half = window->length / 2;
    uint32_t period = least_period(traces + half, half, by | BY_PLACES);
    if (period > window->length / MIN_CYCLES)
        return 0;
    for (uint32_t i = 0; i < half; i++)
        if (!alike(&traces[i], &traces[i + period], by))
            return 0;
    return period;
}

static void add_numbers(IrTerms *terms, uint32_t term, GArray *numbers) {
    g_autoptr(GString) text = g_string_new("");
    ir_print_term(terms, term, TERM_BYTES, true, text, NULL);
    for (char *at = text->str; *(at += strcspn(at, "0123456789"));) {
        uint64_t number = g_ascii_strtoull(at, &at, 10);
        g_array_append_val(numbers, number);
    }
}

/* The magnitudes of the numbers in the types and attributes of one cycle. */
static GArray *cycle_numbers(const Window *window, IrTerms *terms, guint first, guint period) {
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    guint end = g_array_index(window->traces, Trace, first + period).first_form;
    for (guint i = g_array_index(window->traces, Trace, first).first_form; i < end; i++) {
        const IrForm *form = ir_form(terms, g_array_index(window->forms, uint32_t, i));
        for (uint32_t j = 0; form && j < form->result_count; j++)
            add_numbers(terms, form->result_types[j], numbers);
        for (uint32_t j = 0; form && j < form->property_count; j++)
            add_numbers(terms, form->properties[j].value, numbers);
        for (uint32_t j = 0; form && j < form->attribute_count; j++)
            add_numbers(terms, form->attributes[j].value, numbers);
    }
    return numbers;
}

/* Whether a number falls towards zero, or rises towards a larger one that stands still. */
static bool has_counter(const Window *window, IrTerms *terms, uint32_t period) {
    guint late_cycle = window->length - period - 1;
    g_autoptr(GArray) early = cycle_numbers(window, terms, late_cycle % period, period);
    g_autoptr(GArray) late = cycle_numbers(window, terms, late_cycle, period);
    uint64_t bound = 0;
    uint64_t least_rising = UINT64_MAX;
    for (guint i = 0; i < MIN(early->len, late->len); i++) {
        uint64_t before = g_array_index(early, uint64_t, i);
        uint64_t after = g_array_index(late, uint64_t, i);
        if (after < before)
            return true;
        if (after > before)
            least_rising = MIN(least_rising, after);
        else if (after < INT32_MAX) /* larger ones stand for "dynamic" or "none" */
            bound = MAX(bound, after);
    }
    return least_rising < bound;
}

/* The driver's own limits may be about to end it. */
static bool is_capped(const Window *window, const HistoryNewStep *step, uint32_t period) {
    int64_t iterations = loop_watch_limit(step->frame_detail, "max-iterations");
    if (window->frame != step->frame || iterations < 0 || iterations > MAX_CAP)
        return false;
    return loop_watch_limit(step->frame_detail, "max-num-rewrites") >= 0 ||
           window->length / period <= iterations;
}

static ExplainerLoop judge(const Window *window, const HistoryNewStep *step) {
    ExplainerLoop loop = {
        .frame = window->frame, .last_step = step->number, .period = find_period(window, BY_FORMS)};
    if (!loop.period && window->length == DRIFTING_WINDOW) {
        loop.period = find_period(window, BY_SHAPE);
        loop.is_drifting = true;
    }
    if (!loop.period || is_capped(window, step, loop.period))
        return (ExplainerLoop){0};
    const Trace *last = &g_array_index(window->traces, Trace, window->length - 1);
    loop.growth = (int64_t)last->op_count - (last - loop.period)->op_count;
    /* A conversion recurses, and would overflow its stack before a longer window ends. */
    bool has_had_time =
        window->length >= GROWING_WINDOW || step->frame_kind == WIRE_FRAME_CONVERSION;
    bool is_loop = loop.growth == 0 || (loop.growth > 0 && has_had_time);
    if (loop.is_drifting)
        is_loop = loop.growth >= 0 && !has_counter(window, step->terms, loop.period);
    return is_loop ? loop : (ExplainerLoop){0};
}

static void open_window(Window *window, const HistoryNewStep *step, uint32_t steps) {
    window->length = MIN(steps, DRIFTING_WINDOW);
    window->horizon = step->last_node;
    g_array_set_size(window->traces, 0);
    g_array_set_size(window->forms, 0);
}

static ExplainerLoop advance(Window *window, const HistoryNewStep *step) {
    if (!window->length)
        return (ExplainerLoop){0};
    add_trace(window, step);
    if (window->traces->len < window->length)
        return (ExplainerLoop){0};
    ExplainerLoop loop = judge(window, step);
    open_window(window, step, loop.period ? 0 : window->length * 2);
    return loop;
}

ExplainerLoop loop_watch_step(LoopWatch *watch, const HistoryNewStep *step) {
    follow_leaves(watch, step);
    if (step->caller != watch->caller.frame) {
        watch->caller.frame = step->caller;
        watch->caller.length = 0;
        watch->driver_calls = 0;
    }
    ExplainerLoop outer = advance(&watch->caller, step);
    /* A pass may well go through all that it has made, in steps that look alike. */
    if (step->kind == WIRE_STEP_REWRITE)
        return outer;
    if (step->frame != watch->driver.frame) {
        watch->driver.frame = step->frame;
        watch->driver.length = 0;
        watch->driver_steps = 0;
        if (++watch->driver_calls == UNWATCHED_CALLS)
            open_window(&watch->caller, step, CALLER_WINDOW);
    }
    ExplainerLoop inner = advance(&watch->driver, step);
    if (++watch->driver_steps == UNWATCHED_STEPS)
        open_window(&watch->driver, step, EXACT_WINDOW);
    return inner.period ? inner : outer;
}
