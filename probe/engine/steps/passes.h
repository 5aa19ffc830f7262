/* Frames that are no driver's: passes, translations out of MLIR, and the ops of a transform script.
 */
#ifndef PROBE_ENGINE_STEPS_PASSES_H
#define PROBE_ENGINE_STEPS_PASSES_H

#include "probe/engine/steps/session.h"

bool pass_manager_run(Operation *op, Work work);

/* A pass is about to run on `op`. NULL if it gets no frame. */
Node *pass_prepare(Run *run, const Operation *op, bool is_adaptor);
/* Returns whether irstep wants it left out. */
bool pass_begin(Run *run, Node *op, Text name, Text pipeline);
/* After the pass manager has verified its work. */
void pass_end(Run *run, bool has_succeeded);

/* So that a crash or a failure in it has its IR. Both texts must be literals. */
bool translation_run(Operation *module, const char *name, const char *target, Work work);

typedef enum { HANDLE_UNKNOWN, HANDLE_OF_OPS, HANDLE_OF_VALUES, HANDLE_OF_PARAMETERS } HandleKind;

/* What a handle holds: ops, values or attributes. */
typedef struct {
    const void *const *items;
    size_t count;
} Payload;

/* A back end's call of TransformState::applyTransform. */
typedef struct Transform {
    Operation *op;
    /* False after a definite failure. It puts the message of a silenceable one. */
    bool (*apply)(struct Transform *transform);
    bool (*consumes)(const struct Transform *transform, ValueRef handle);
    /* False for a kind of handle that it cannot read. */
    bool (*read)(const struct Transform *transform, ValueRef handle, HandleKind kind, Payload *out);
    bool is_silenceable;
    Bytes message;
} Transform;

void transform_run(Transform *transform);

#endif
