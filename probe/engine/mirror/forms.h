/* Forms (ir/wire.h): all of an op but its place, location, operands and successors. */
#ifndef PROBE_ENGINE_MIRROR_FORMS_H
#define PROBE_ENGINE_MIRROR_FORMS_H

#include "probe/engine/base/channel.h"

typedef struct {
    uint32_t term, traits;
    uint32_t symbol; /* a term, or 0 */
    uint32_t reference_count;
    bool is_sound;              /* the op passed its own verifier */
    bool has_flat_properties;   /* their bytes tell of any change */
    const char *symbol_text;    /* with its "@" */
    const uint32_t *references; /* each part of each symbol reference */
    const char *result_name;    /* NULL until it has been asked for */
} Form;

typedef struct {
    Uniqued type;
    uint32_t first_equal; /* the index of the first operand or successor that is the same */
} OperandFacts;

typedef enum {
    STANDING_ORDINARY,
    STANDING_VERIFIED, /* MLIR has passed it */
    STANDING_CONVERTING,
    STANDING_DANGLING, /* it has an operand that cannot be followed */
} Standing;

/* Of one context. */
typedef struct {
    Channel *channel;
    Terms *terms;
    Arena arena;
    Map by_content, by_term, kinds;
    Description description;
    Bytes bytes;
    size_t checks; /* how often forms_of has run an op's verifier */
} Forms;

/* `content` is a hash of the op's name, properties, attributes and types. `operands` goes on with
 * the successors. */
Form *forms_of(Forms *forms, Mirror *mirror, Operation *op, uint64_t content,
               const OperandFacts *operands, Standing standing);
/* What an op of a sound form would call its one result, or "". */
const char *forms_result_name(Forms *forms, Form *form, Operation *op);
void forms_free(Forms *forms);

/* Goes on from `hash` with the op's own memory, but for its place and its location. */
static inline uint64_t op_fingerprint(uint64_t hash, Operation *op, bool has_flat_properties) {
    uint32_t count = op_operand_count(op);
    hash = stir(stir(stir(hash, NULL), op_kind(op)) + count, op_attributes(op));
    if (!has_flat_properties)
        hash += op_hash_properties(op);
    else
        for (uint32_t i = 0; i < op_property_count(op); i++)
            hash = stir(hash, op_properties(op)[i]);
    for (uint32_t i = 0; i < count; i++)
        hash = stir(hash, op_operand(op, i));
    for (uint32_t i = 0; i < op_successor_count(op); i++)
        hash = stir(hash, op_successor(op, i));
    for (uint32_t i = 0, results = op_result_count(op); i < results; i++)
        hash = stir(hash, value_type(op_result(op, i)));
    return hash;
}

bool op_lacks_operand(Operation *op);
/* Runs the op's own verifiers, but not those that walk all that an isolated op holds. The caller
 * holds a Capture. */
bool op_passes_own_checks(Operation *op);

#endif
