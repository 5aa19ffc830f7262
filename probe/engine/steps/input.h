/* The parser and the verifier: source text and names, and input that never reaches a pass. */
#ifndef PROBE_ENGINE_STEPS_INPUT_H
#define PROBE_ENGINE_STEPS_INPUT_H

#include "probe/engine/steps/session.h"

/* A block, an argument or the first of a group of results, and its name's place in the source. */
typedef struct {
    const void *identity;
    const char *start;
} Definition;

typedef struct Parse {
    struct Parse *outer;
    Run *interrupted;
    SessionLock lock;
    const void *sources;
    Text name, text;
    LIST(Definition) definitions; /* the back end adds these */
    LIST(Bytes) diagnostics;
    bool was_recorded;
} Parse;

/* This thread's innermost call of the parser, if that is seen. */
extern PER_THREAD Parse *parsing;

/* A call of the parser, which reads the SourceMgr `sources` into `block`. */
bool input_parse(void *context, const void *sources, Block *block, Work work);
/* For each diagnostic of the context meanwhile. */
void input_hear_diagnostic(Diagnostic *diagnostic);
/* After session_verify. */
void input_hear_verdict(Operation *op, bool is_recursive, bool is_valid);

#endif
