/* Speaks to the recorder as a probe would, and numbers rules and nodes for it. */
#ifndef HISTORY_IMPORT_SINK_H
#define HISTORY_IMPORT_SINK_H

#include "history/record/recorder.h"
#include "ir/builder/builder.h"

typedef struct {
    HistoryRecorder *recorder;
    IrBuilder *builder; /* it has the terms, and the edits of the coming step */
    uint32_t terms_sent;
    uint32_t nodes;    /* the last that was given out */
    GHashTable *rules; /* numbers by their message */
    GString *scratch;
    GHashTable *alias_names;   /* terms, by the term of their definition */
    GHashTable *taken_aliases; /* for each name's term, the last suffix that it was given */
} ImportSink;

void import_sink_init(ImportSink *sink, HistoryRecorder *recorder);
void import_sink_clear(ImportSink *sink);

/* Adds an edit to the coming step. One that does not fit the IR fails the recording. */
void import_edit(ImportSink *sink, const IrEdit *edit);

/* Sends any new terms, and then a message of `count` numbers and `rest`. */
void import_send(ImportSink *sink, WireMessage kind, const uint32_t *numbers, size_t count,
                 IrSlice rest);
#define IMPORT_SEND(sink, kind, rest, ...)                                                         \
    import_send(sink, kind, (const uint32_t[]){__VA_ARGS__},                                       \
                sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t), rest)

/* 0 for empty text. */
uint32_t import_term(ImportSink *sink, IrSlice text);
/* NULL is empty. */
uint32_t import_name(ImportSink *sink, const char *text);
uint32_t import_rule(ImportSink *sink, WireStepKind kind, const char *name, const char *op_name);

/* Each dump numbers its aliases anew, but in a recording a definition has one name for life: the
 * first that it was given, with a suffix if that is another's. */
uint32_t import_alias_name(ImportSink *sink, const char *name, uint32_t definition);

#endif
