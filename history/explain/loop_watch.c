#include "history/explain/loop_watch.h"

#include "ir/print.h"

enum {
    UNWATCHED_STEPS = 256, /* most calls of a driver end sooner */
    MIN_TURNS = 16,
    /* The window doubles. The less a run repeats itself, the longer it is given. */
    EXACT_WINDOW = 1 << 10,
    GROWING_WINDOW = 1 << 12,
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
    guint first_form; /* in LoopWatch.forms */
} Trace;

struct LoopWatch {
    uint32_t frame;
    int64_t frame_steps;
    bool has_reported;
    uint32_t window;
    uint32_t horizon; /* the last node before the window */
    GArray *traces;
    GArray *forms; /* uint32_t; kept in a DRIFTING_WINDOW only */
    IrEditReader reader;
};

LoopWatch *loop_watch_new(void) {
    LoopWatch *watch = g_new0(LoopWatch, 1);
    watch->traces = g_array_new(FALSE, FALSE, sizeof(Trace));
    watch->forms = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    ir_edit_reader_init(&watch->reader);
    return watch;
}

void loop_watch_free(LoopWatch *watch) {
    if (!watch)
        return;
    g_array_unref(watch->traces);
    g_array_unref(watch->forms);
    ir_edit_reader_clear(&watch->reader);
    g_free(watch);
}

int64_t loop_watch_limit(const char *detail, const char *name) {
    const char *at = strstr(detail, name);
    return at && at[strlen(name)] == '=' ? g_ascii_strtoll(at + strlen(name) + 1, NULL, 10) : -1;
}

static uint32_t mix(uint32_t hash, uint32_t number) {
    return (uint32_t)(((((uint64_t)hash << 32) | number) + 1) * 0x9E3779B97F4A7C15U >> 32) ^ hash;
}

static void name_node(const LoopWatch *watch, Trace *trace, uint32_t node) {
    trace->places = mix(trace->places, node <= watch->horizon ? node : UINT32_MAX);
}

/* An op's own form, and those of the constants that it uses: either may hold a counter's bound. */
static void keep_forms(LoopWatch *watch, const Ir *ir, const IrEdit *edit) {
    g_array_append_val(watch->forms, edit->form);
    for (uint32_t i = 0; i < edit->operand_count; i++) {
        const IrValue *value = ir_value(ir, edit->refs[i]);
        const IrOp *op = value ? ir_value_op(value) : NULL;
        if (op && ir_op_has(op, WIRE_TRAIT_CONSTANT))
            g_array_append_val(watch->forms, op->form->term);
    }
}

static void add_trace(LoopWatch *watch, const HistoryNewStep *step) {
    Trace trace = {step->rule, step->rule, 0, (uint32_t)ir_op_count(step->ir), watch->forms->len};
    name_node(watch, &trace, step->op);
    ir_edit_reader_start(&watch->reader, step->edits);
    for (IrEdit edit = {0}; ir_edit_next(&watch->reader, &edit); edit = (IrEdit){0}) {
        trace.shape = mix(trace.shape, edit.kind);
        trace.forms = mix(mix(trace.forms, edit.kind), edit.form);
        name_node(watch, &trace, edit.node);
        name_node(watch, &trace, edit.parent);
        name_node(watch, &trace, edit.after);
        for (uint32_t i = 0; i < edit.operand_count + edit.successor_count; i++)
            name_node(watch, &trace, edit.refs[i]);
        if (edit.form && watch->window == DRIFTING_WINDOW)
            keep_forms(watch, step->ir, &edit);
    }
    g_array_append_val(watch->traces, trace);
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

/* Places are compared in the second half alone, as the first turns use what came just before the
 * window. The rest is compared throughout, or one step could make what the others use up. */
static uint32_t find_period(const LoopWatch *watch, unsigned by) {
    const Trace *traces = &g_array_index(watch->traces, Trace, 0);
    uint32_t half = watch->window / 2;
    uint32_t period = least_period(traces + half, half, by | BY_PLACES);
    if (period > watch->window / MIN_TURNS)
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

/* The magnitudes of the numbers in the types and attributes of one turn. */
static GArray *turn_numbers(const LoopWatch *watch, IrTerms *terms, guint first, guint period) {
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    guint end = g_array_index(watch->traces, Trace, first + period).first_form;
    for (guint i = g_array_index(watch->traces, Trace, first).first_form; i < end; i++) {
        const IrForm *form = ir_form(terms, g_array_index(watch->forms, uint32_t, i));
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
static bool has_counter(const LoopWatch *watch, IrTerms *terms, uint32_t period) {
    guint late_turn = watch->window - period - 1;
    g_autoptr(GArray) early = turn_numbers(watch, terms, late_turn % period, period);
    g_autoptr(GArray) late = turn_numbers(watch, terms, late_turn, period);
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
static bool is_capped(const LoopWatch *watch, const HistoryNewStep *step, uint32_t period) {
    int64_t iterations = loop_watch_limit(step->frame_detail, "max-iterations");
    if (iterations < 0 || iterations > MAX_CAP)
        return false;
    return loop_watch_limit(step->frame_detail, "max-num-rewrites") >= 0 ||
           watch->window / period <= iterations;
}

static ExplainerLoop judge(const LoopWatch *watch, const HistoryNewStep *step) {
    ExplainerLoop loop = {.last_step = step->number, .period = find_period(watch, BY_FORMS)};
    if (!loop.period && watch->window == DRIFTING_WINDOW) {
        loop.period = find_period(watch, BY_SHAPE);
        loop.is_drifting = true;
    }
    if (!loop.period || is_capped(watch, step, loop.period))
        return (ExplainerLoop){0};
    const Trace *last = &g_array_index(watch->traces, Trace, watch->window - 1);
    loop.growth = (int64_t)last->op_count - (last - loop.period)->op_count;
    /* A conversion recurses, and would overflow its stack before a longer window ends. */
    bool has_had_time =
        watch->window >= GROWING_WINDOW || step->frame_kind == WIRE_FRAME_CONVERSION;
    bool is_loop = loop.growth == 0 || (loop.growth > 0 && has_had_time);
    if (loop.is_drifting)
        is_loop = loop.growth > 0 && !has_counter(watch, ir_terms(step->ir), loop.period);
    return is_loop ? loop : (ExplainerLoop){0};
}

static void open_window(LoopWatch *watch, const Ir *ir, uint32_t steps) {
    watch->window = MIN(steps, DRIFTING_WINDOW);
    watch->horizon = ir_last_node(ir);
    g_array_set_size(watch->traces, 0);
    g_array_set_size(watch->forms, 0);
}

ExplainerLoop loop_watch_step(LoopWatch *watch, const HistoryNewStep *step) {
    ExplainerLoop loop = {0};
    if (step->frame != watch->frame) {
        watch->frame = step->frame;
        watch->frame_steps = 0;
        watch->has_reported = false;
    }
    if (++watch->frame_steps == UNWATCHED_STEPS)
        open_window(watch, step->ir, EXACT_WINDOW);
    if (watch->frame_steps <= UNWATCHED_STEPS || watch->has_reported)
        return loop;
    add_trace(watch, step);
    if (watch->traces->len == watch->window) {
        loop = judge(watch, step);
        watch->has_reported = loop.period != 0;
        open_window(watch, step->ir, watch->window * 2);
    }
    return loop;
}
