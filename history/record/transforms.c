/* Stores what the probe says of the innermost frame's transform op. */
#include "history/store/transforms.h"
#include "history/record/writer.h"

static uint32_t frame_of(const HistoryRecorder *recorder) {
    const HistoryFrameRow *frame = writer_frame(recorder);
    return frame ? frame->id : 0;
}

static const char *read_text(HistoryRecorder *recorder, IrReader *reader) {
    return ir_term_start(history_terms(recorder->history), ir_read(reader));
}

void writer_add_transform(HistoryRecorder *recorder, IrReader *reader) {
    HistoryLocation location = {.file = read_text(recorder, reader)};
    location.line = ir_read(reader);
    location.column = ir_read(reader);
    history_put_transform(recorder->history, frame_of(recorder), location);
}

void writer_add_handle(HistoryRecorder *recorder, IrReader *reader) {
    HistoryHandle handle = {.frame = frame_of(recorder), .role = ir_read(reader)};
    handle.position = ir_read(reader);
    handle.handle = ir_read(reader);
    handle.name = read_text(recorder, reader);
    handle.text = read_text(recorder, reader);
    handle.count = ir_read(reader);
    history_put_handle(recorder->history, &handle, ir_read_rest(reader));
}

void writer_add_silenceable_failure(HistoryRecorder *recorder, IrReader *reader) {
    history_put_silenceable_failure(recorder->history, frame_of(recorder), ir_read_rest(reader));
}
