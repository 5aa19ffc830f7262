#include "history/ask/trace.h"

#include "history/ask/words.h"
#include "history/store/findings.h"

#include <jansson.h>

enum { NANOSECONDS_PER_TICK = 1000 };

typedef struct {
    bool is_step;
    int64_t id;
} Slice;

typedef struct {
    History *history;
    FILE *out;
    GArray *open; /* Slice, outermost first */
    double nanoseconds;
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
    for (; trace->open->len > kept; g_array_set_size(trace->open, trace->open->len - 1))
        put_event(trace, 'E', NULL, NULL, NULL);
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

static void open_frame(Trace *trace, const HistoryFrame *frame) {
    bool is_driver = history_frame_kind(frame->kind)->is_driver;
    g_autofree char *driver = g_strconcat(history_frame_word(frame->kind), " driver", NULL);
    put_event(trace, 'B', history_frame_word(frame->kind), is_driver ? driver : frame->name,
              json_pack("{s:o, s:o, s:o}", "op", text_value(frame->op_name), "symbol",
                        text_value(frame->symbol), "detail", text_value(frame->detail)));
    g_array_append_vals(trace->open, &(Slice){false, frame->id}, 1);
}

static void enter_frame(Trace *trace, uint32_t id) {
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(HistoryFrame));
    HistoryFrame frame;
    for (; !find_open(trace, false, id) && history_frame(trace->history, id, &frame);
         id = frame.parent)
        g_array_append_val(missing, frame);
    close_slices(trace, find_open(trace, false, id));
    for (guint i = missing->len; i-- > 0;)
        open_frame(trace, &g_array_index(missing, HistoryFrame, i));
}

static void open_step(Trace *trace, const HistoryStep *step) {
    guint depth = find_open(trace, true, step->parent);
    if (depth)
        close_slices(trace, depth);
    else
        enter_frame(trace, step->frame.id);
    g_autofree char *title = history_words_step(step);
    put_event(trace, 'B', history_kind_word(step->rule.kind), title,
              json_pack("{s:I, s:o, s:o, s:s, s:s}", "step", (json_int_t)step->number, "op",
                        text_value(step->rule.op_name), "symbol", text_value(step->symbol),
                        "result", history_result_word(step->result), "verdict",
                        history_verdict_word(step->verdict)));
    g_array_append_vals(trace->open, &(Slice){true, step->number}, 1);
}

bool history_write_trace(History *history, FILE *out) {
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Slice));
    g_autoptr(GPtrArray) findings = history_findings(history);
    Trace trace = {history, out, open, 0};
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
        /* A slice with no length could not be clicked. */
        trace.nanoseconds += (double)MAX(step.nanoseconds, 1);
    }
    close_slices(&trace, 0);
    fputs("\n]}\n", out);
    return !history_failure(history);
}
