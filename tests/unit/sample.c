#include "tests/unit/sample.h"

#include "history/store/file.h"
#include "history/store/kinds.h"

#include <unistd.h>

enum { ROOT = 1, AUXILIARY_ROOT = 2 };

typedef struct {
    const char *name, *op, *symbol, *file;
    uint32_t line;
    uint32_t parent; /* 0 for none */
    WireVerdict verdict;
} Step;

static void begin(ImportSink *sink, WireFrameKind kind, const char *name) {
    IMPORT_SEND(sink, WIRE_FRAME_BEGIN, ir_slice(""), kind, import_name(sink, name), 0,
                kind == WIRE_FRAME_AUXILIARY ? AUXILIARY_ROOT : ROOT, 0, 0);
}

static void end(ImportSink *sink, int frames) {
    while (frames-- > 0)
        IMPORT_SEND(sink, WIRE_FRAME_END, ir_slice(""), 0);
}

static void add(ImportSink *sink, WireStepKind kind, Step step) {
    uint32_t rule = import_rule(sink, kind, step.name ? step.name : "", step.op ? step.op : "");
    uint32_t symbol = import_name(sink, step.symbol);
    uint32_t file = import_name(sink, step.file);
    uint32_t attempt = history_step_kind(kind)->is_attempt
                           ? (uint32_t)history_recorder_step_count(sink->recorder)
                           : 0;
    IMPORT_SEND(sink, WIRE_STEP, ir_slice(""), rule, ROOT, symbol, file, step.line, 1,
                step.parent ? step.parent + 1 : 0, step.verdict, attempt, 0, 0, 0, 0, 0);
}

static void add_lowering(ImportSink *sink) {
    begin(sink, WIRE_FRAME_PASS, "lower");
    begin(sink, WIRE_FRAME_AUXILIARY, NULL);
    add(sink, WIRE_STEP_PATTERN, (Step){.name = "OnHelperIr"});
    end(sink, 1);
    begin(sink, WIRE_FRAME_CONVERSION, NULL);
    add(sink, WIRE_STEP_PATTERN, (Step){.name = "Outer", .verdict = WIRE_PENDING});
    add(sink, WIRE_STEP_PATTERN, (Step){.name = "Inner", .parent = 6, .verdict = WIRE_PENDING});
    IMPORT_SEND(sink, WIRE_DIAGNOSTIC, ir_slice(""), WIRE_ERROR, ROOT,
                import_name(sink, "not supported"), 0, 0, 0, 0);
    add(sink, WIRE_STEP_DRIVER, (Step){.name = "commit"});
    end(sink, 2);
}

Sample *sample_new(void) {
    Sample *sample = g_new0(Sample, 1);
    ImportSink *sink = &sample->sink;
    close(g_file_open_tmp("irstep-XXXXXX.irstep", &sample->path, NULL));
    import_sink_init(sink, history_recorder_create(sample->path, false, NULL));
    begin(sink, WIRE_FRAME_RUN, NULL);
    add(sink, WIRE_STEP_LOAD, (Step){0});
    begin(sink, WIRE_FRAME_PASS, "canonicalize");
    begin(sink, WIRE_FRAME_GREEDY, NULL);
    add(sink, WIRE_STEP_PATTERN,
        (Step){"demo::FoldAdd<int[2]>", "arith.addi", "main", "src/a.mlir", .line = 3});
    add(sink, WIRE_STEP_FOLD, (Step){NULL, "arith.muli", "helper", "b.mlir", .line = 3});
    sample_add(sample, "Break", WIRE_INVALID);
    sample_add(sample, "Mend", WIRE_VALID);
    end(sink, 2);
    add_lowering(sink);
    begin(sink, WIRE_FRAME_PASS, "canonicalize");
    begin(sink, WIRE_FRAME_GREEDY, NULL);
    sample_add(sample, "Break", WIRE_INVALID);
    sample_add(sample, "Tidy", WIRE_INVALID);
    return sample;
}

void sample_add(Sample *sample, const char *pattern, WireVerdict verdict) {
    add(&sample->sink, WIRE_STEP_PATTERN, (Step){.name = pattern, .verdict = verdict});
    if (!history_recorder_commit(sample->sink.recorder))
        g_error("the sample cannot be written");
}

void sample_finish(Sample *sample) {
    if (!history_recorder_finish(sample->sink.recorder, HISTORY_FINISHED, 1))
        g_error("the sample cannot be finished");
}

void sample_free(Sample *sample) {
    HistoryRecorder *recorder = sample->sink.recorder;
    import_sink_clear(&sample->sink);
    history_recorder_free(recorder);
    history_remove_file(sample->path);
    g_free(sample->path);
    g_free(sample);
}
