/* The forms (ir/wire.h) of one context's ops. */
#ifndef PROBE_HEADERLESS_MIRROR_FORMS_H
#define PROBE_HEADERLESS_MIRROR_FORMS_H

#include "probe/headerless/mirror/spelling.h"

typedef struct {
    uint32_t term, name, traits;
    uint32_t symbol; /* a term, or 0 */
    const char *symbol_text;
    const char *result_name; /* what MLIR calls a constant; NULL for a number */
    bool is_sound;           /* it passes its own verifier */
    bool names_symbols;
    bool has_graph;
} Form;

typedef struct {
    void *context;
    Operation *module;
    Spelling *spelling;
    GHashTable *by_content, *by_term, *traits;
    GStringChunk *names;
} Forms;

typedef enum {
    SITUATION_PLAIN,
    SITUATION_CONVERTING,
    SITUATION_DANGLING, /* it uses a destroyed value, so MLIR must not look at it */
} OpSituation;

/* `module` is from text_new_module. It is left to the context. */
Forms *forms_new(void *context, Operation *module);
void forms_free(Forms *forms);

const Form *forms_of(Forms *forms, const Operation *op, const Uniqued *operand_types,
                     OpSituation situation);

/* For an op that cannot be read. */
const Form *forms_placeholder(void);

#endif
