#include "probe/engine/mirror/forms.h"

#include "probe/engine/base/guard.h"

static bool verify_without_body(Operation *op) {
    return op_verify_own(op, false) &&
           (op_has(op, WIRE_TRAIT_ISOLATED) || op_has(op, WIRE_TRAIT_SYMBOL_TABLE) ||
            op_verify_own(op, true));
}

bool op_lacks_operand(Operation *op) {
    for (uint32_t i = 0; i < op_operand_count(op); i++)
        if (!op_operand(op, i))
            return true;
    return false;
}

bool op_passes_own_checks(Operation *op) {
    return !op_lacks_operand(op) && guard_passes(verify_without_body, op);
}

/* Its name's term in the upper half, and its traits in the lower. */
static uint64_t facts_of_kind(Forms *forms, Operation *op) {
    MapEntry *known =
        map_put(&forms->kinds, key_of((uintptr_t)op_kind(op), op_has(op, WIRE_TRAIT_UNREGISTERED)));
    if (known->number)
        return known->number;
    uint32_t traits = op_has(op, WIRE_TRAIT_UNREGISTERED) ? WIRE_TRAIT_UNREGISTERED : 0;
    traits |= op_has(op, WIRE_TRAIT_REGION_BRANCH) ? WIRE_TRAIT_REGION_BRANCH : 0;
#define TRAIT(bit, name) traits |= op_has(op, bit) ? (bit) : 0;
#include "probe/traits.def"
    return known->number =
               ((uint64_t)channel_term(forms->channel, kind_name(op_kind(op))) << 32) | traits;
}

static Form *make_form(Forms *forms, Operation *op, const OperandFacts *operands, bool is_sound) {
    const Description *description = &forms->description;
    Form form = {};
    form.is_sound = is_sound;
    form.symbol = channel_term(forms->channel, description->symbol);
    uint64_t kind = facts_of_kind(forms, op);
    form.traits = description->traits | (uint32_t)kind;
    Bytes *bytes = &forms->bytes;
    LIST_CLEAR(*bytes);
    BYTES_PUT(bytes, kind >> 32, form.traits & ~(uint32_t)TRAIT_ELEMENTWISE,
              description->default_dialect, form.symbol, op_successor_count(op),
              op_region_count(op));
    for (uint32_t i = 0; i < op_region_count(op); i++)
        BYTES_PUT(bytes,
                  !(form.traits & WIRE_TRAIT_UNREGISTERED) && region_is_graph(op_region(op, i)));
    BYTES_PUT(bytes, op_operand_count(op));
    for (uint32_t i = 0; i < op_operand_count(op); i++)
        BYTES_PUT(bytes, terms_type(forms->terms, operands[i].type));
    BYTES_PUT(bytes, op_result_count(op));
    for (uint32_t i = 0; i < op_result_count(op); i++)
        BYTES_PUT(bytes, terms_type(forms->terms, value_type(op_result(op, i))));
    bytes_append(bytes, bytes_text(&description->attributes));
    bytes_append(bytes, bytes_text(&description->syntax));
    form.term = channel_term(forms->channel, bytes_text(bytes));

    MapEntry *known = map_put(&forms->by_term, key_of(form.term, is_sound));
    if (known->pointer)
        return (Form *)known->pointer;
    form.has_flat_properties = description->has_flat_properties;
    form.reference_count = (uint32_t)description->references.count;
    if (form.reference_count)
        form.references = (const uint32_t *)arena_copy(
            &forms->arena,
            text_at(description->references.items, form.reference_count * sizeof(uint32_t)));
    if (form.symbol) {
        bytes->count = 0;
        bytes_append(bytes, text_of("@"));
        bytes_append(bytes, description->symbol);
        form.symbol_text = arena_copy(&forms->arena, bytes_text(bytes));
    }
    known->pointer = memcpy(arena_take(&forms->arena, sizeof form), &form, sizeof form);
    return (Form *)known->pointer;
}

Form *forms_of(Forms *forms, Mirror *mirror, Operation *op, uint64_t content,
               const OperandFacts *operands, Standing standing) {
    /* A printer names a value, so its text does not tell two equal operands apart. */
    for (uint32_t i = 0, count = op_operand_count(op) + op_successor_count(op); i < count; i++)
        if (operands[i].first_equal != i)
            content = key_of(content, ((uint64_t)i << 32) | operands[i].first_equal);
    bool is_shared = standing != STANDING_DANGLING && op_region_count(op) == 0;
    Form *form = is_shared ? (Form *)map_get(&forms->by_content, content) : NULL;
    if (form)
        return form;
    /* Until a conversion commits, a new terminator stands before the one that it replaces. */
    bool is_early =
        standing == STANDING_CONVERTING && op_next(op) && op_has(op, WIRE_TRAIT_TERMINATOR);
    uint64_t early_content = key_of(content, 0);
    if (is_shared && is_early && (form = (Form *)map_get(&forms->by_content, early_content)))
        return form;

    CAPTURE(op_context(op), NULL, NULL);
    forms->checks++;
    bool is_sound = standing == STANDING_VERIFIED ||
                    (standing != STANDING_DANGLING && op_passes_own_checks(op));
    Description *description = &forms->description;
    description->traits = description->default_dialect = 0;
    description->symbol = NO_TEXT;
    description->names_nodes = false;
    description->attributes.count = description->references.count = description->syntax.count = 0;
    op_describe(forms->terms, mirror, op, is_sound, is_sound || is_early, description);
    form = make_form(forms, op, operands, is_sound);
    if (is_shared && (is_sound || is_early) && !description->names_nodes)
        map_put(&forms->by_content, is_sound ? content : early_content)->pointer = form;
    return form;
}

const char *forms_result_name(Forms *forms, Form *form, Operation *op) {
    if (!form->result_name) {
        forms->bytes.count = 0;
        op_suggest_name(op, &forms->bytes);
        form->result_name = arena_copy(&forms->arena, bytes_text(&forms->bytes));
    }
    return form->result_name;
}

void forms_free(Forms *forms) {
    arena_free(&forms->arena);
    map_free(&forms->by_content);
    map_free(&forms->by_term);
    map_free(&forms->kinds);
    bytes_free(&forms->description.attributes);
    bytes_free(&forms->description.syntax);
    LIST_FREE(forms->description.references);
    bytes_free(&forms->bytes);
}
