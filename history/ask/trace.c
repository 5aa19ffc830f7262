#include "history/ask/trace.h"

#include "history/ask/words.h"
#include "history/store/findings.h"

#include <jansson.h>

enum { NANOSECONDS_PER_TICK = 1000 };

typedef struct {
    bool is_step;
    int64_t id;
    double end; /* it lasts until then at least */
} Slice;

typedef struct {
    History *history;
    FILE *out;
    GArray *open; /* Slice, outermost first */
    double nanoseconds, run_start;
    HistoryFrame next; /* the first frame that has no slice yet; its id is 0 past the last */
    /* Steps have lengths but no starts. So those that follow each other in one frame, up to
     * `stretch_end`, each come after an equal share of the time that none of them took. */
    int64_t stretch_end;
    double gap;
} Trace;

static json_t *text_value(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

/* It takes `arguments`. */
static void put_event(Trace *trace, char phase, const char *category, const char *name,
                      json_t *arguments) {
    fprintf(trace->out, ",\n{\"ph\":\"%c\",\"pid\":1,\"tid\":1,\"ts\":%.3f", phase,
            trace->nanoseconds / NANOSECONDS_PER_TICK);
    if (name) {
        json_t *fields = json_pack("{s:o, s:o, s:o}", "cat", text_value(category), "name",
                                   text_value(name), "args", arguments);
        fputc(',', trace->out);
        json_dumpf(fields, trace->out, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_EMBED);
        json_decref(fields);
    }
    fputc('}', trace->out);
}

static void close_slices(Trace *trace, guint kept) {
    for (; trace->open->len > kept; g_array_set_size(trace->open, trace->open->len - 1)) {
        double end = g_array_index(trace->open, Slice, trace->open->len - 1).end;
        trace->nanoseconds = MAX(trace->nanoseconds, end);
        put_event(trace, 'E', NULL, NULL, NULL);
    }
}

/* How many open slices reach down to this one; 0 if it is not open. */
static guint find_open(const Trace *trace, bool is_step, int64_t id) {
    guint depth = trace->open->len;
    for (; depth > 0; depth--) {
        Slice slice = g_array_index(trace->open, Slice, depth - 1);
        if (slice.is_step == is_step && slice.id == id)
            break;
    }
    return depth;
}

/* These two give 0 for a frame that was not timed. */
static double start_of(const Trace *trace, const HistoryFrame *frame) {
    return frame->start == HISTORY_NONE ? 0 : trace->run_start + (double)frame->start;
}

static double end_of(const Trace *trace, const HistoryFrame *frame) {
    return frame->start == HISTORY_NONE ? 0 : start_of(trace, frame) + (double)frame->nanoseconds;
}

static void open_frame(Trace *trace, const HistoryFrame *frame) {
    close_slices(trace, find_open(trace, false, frame->parent));
    if (!frame->parent)
        trace->run_start = trace->nanoseconds;
    trace->nanoseconds = MAX(trace->nanoseconds, start_of(trace, frame));
    bool is_driver = history_frame_kind(frame->kind)->is_driver;
    g_autofree char *driver = g_strconcat(history_frame_word(frame->kind), " driver", NULL);
    put_event(trace, 'B', history_frame_word(frame->kind), is_driver ? driver : frame->name,
              json_pack("{s:o, s:o, s:o}", "op", text_value(frame->op_name), "symbol",
                        text_value(frame->symbol), "detail", text_value(frame->detail)));
    g_array_append_vals(trace->open, &(Slice){false, frame->id, end_of(trace, frame)}, 1);
}

/* A slice with no length could not be clicked. */
static double length_of(const HistoryStep *step) {
    return (double)MAX(step->nanoseconds, 1);
}

static void read_frame(Trace *trace, uint32_t id) {
    if (!history_frame(trace->history, id, &trace->next))
        trace->next.id = 0;
}

static void open_frames_before(Trace *trace, int64_t step) {
    for (; trace->next.id && trace->next.first_step <= step; read_frame(trace, trace->next.id + 1))
        open_frame(trace, &trace->next);
}

static void begin_stretch(Trace *trace, const HistoryStep *first) {
    const HistoryFrame *next = trace->next.id ? &trace->next : NULL;
    double spare = next && next->parent == first->frame.id ? start_of(trace, next)
                                                           : end_of(trace, &first->frame);
    spare -= trace->nanoseconds;
    int64_t end = first->number;
    for (HistoryStep step;
         (!next || end < next->first_step) && history_step(trace->history, end, &step) &&
         step.frame.id == first->frame.id;
         end++)
        spare -= length_of(&step);
    trace->stretch_end = end;
    trace->gap = MAX(spare, 0) / (double)MAX(end - first->number, 1);
}

static void open_step(Trace *trace, const HistoryStep *step) {
    open_frames_before(trace, step->number);
    guint depth = find_open(trace, true, step->parent);
    close_slices(trace, depth ? depth : find_open(trace, false, step->frame.id));
    if (step->number >= trace->stretch_end)
        begin_stretch(trace, step);
    trace->nanoseconds += trace->gap;
    g_autofree char *title = history_words_step(step);
    put_event(trace, 'B', history_kind_word(step->rule.kind), title,
              json_pack("{s:I, s:o, s:o, s:s, s:s}", "step", (json_int_t)step->number, "op",
                        text_value(step->rule.op_name), "symbol", text_value(step->symbol),
                        "result", history_result_word(step->result), "verdict",
                        history_verdict_word(step->verdict)));
    g_array_append_vals(trace->open, &(Slice){true, step->number, 0}, 1);
}

bool history_write_trace(History *history, FILE *out) {
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Slice));
    g_autoptr(GPtrArray) findings = history_findings_by_step(history);
    Trace trace = {.history = history, .out = out, .open = open};
    read_frame(&trace, 1);
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"irstep\"}}",
          out);
    guint next = 0;
    HistoryStep step;
    for (int64_t number = 0; history_step(history, number, &step); number++) {
        open_step(&trace, &step);
        for (; next < findings->len && history_finding_anchor(findings->pdata[next]) <= number;
             next++) {
            const HistoryFinding *finding = findings->pdata[next];
            put_event(&trace, 'i', "finding", finding->word,
                      json_pack("{s:o}", "message", text_value(finding->message)));
        }
        trace.nanoseconds += length_of(&step);
    }
    open_frames_before(&trace, INT64_MAX);
    close_slices(&trace, 0);
    fputs("\n]}\n", out);
    return !history_failure(history);
}
