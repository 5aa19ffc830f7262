#include "history/compare/parts.h"

typedef struct {
    Vocabulary *vocabulary;
    GArray *parts;
} Listing;

/* A term of NULL stands for a part that the op lacks. Returns whether they differ. */
static bool note_part(Listing listing, const char *name, const uint32_t *const terms[2],
                      bool is_syntax) {
    if (terms[0] && terms[1] &&
        vocabulary_term(listing.vocabulary, 0, *terms[0]) ==
            vocabulary_term(listing.vocabulary, 1, *terms[1]))
        return false;
    ComparePart part = {name,
                        {terms[0] != NULL, terms[1] != NULL},
                        {terms[0] ? *terms[0] : 0, terms[1] ? *terms[1] : 0},
                        is_syntax};
    g_array_append_val(listing.parts, part);
    return true;
}

/* Notes the first that differs, and returns whether one does. */
static bool note_types(Listing listing, const char *name, const uint32_t *const types[2],
                       const uint32_t counts[2]) {
    for (uint32_t i = 0; i < MAX(counts[0], counts[1]); i++)
        if (note_part(listing, name,
                      (const uint32_t *[]){i < counts[0] ? &types[0][i] : NULL,
                                           i < counts[1] ? &types[1][i] : NULL},
                      false))
            return true;
    return false;
}

static const IrNamedTerm *named_entry(const IrForm *form, uint32_t index) {
    return index < form->property_count ? &form->properties[index]
                                        : &form->attributes[index - form->property_count];
}

static const uint32_t *find_named(IrTerms *terms, const IrForm *form, const char *name) {
    for (uint32_t i = 0; i < form->property_count + form->attribute_count; i++)
        if (g_str_equal(ir_term_start(terms, named_entry(form, i)->name), name))
            return &named_entry(form, i)->value;
    return NULL;
}

GArray *compare_parts(const ComparePipelines *pipelines, const IrForm *const forms[2]) {
    Listing listing = {pipelines->vocabulary, g_array_new(FALSE, FALSE, sizeof(ComparePart))};
    IrTerms *terms[] = {history_terms(pipelines->histories[0]),
                        history_terms(pipelines->histories[1])};
    if (!note_types(listing, "type",
                    (const uint32_t *[]){forms[0]->result_types, forms[1]->result_types},
                    (uint32_t[]){forms[0]->result_count, forms[1]->result_count}))
        note_types(listing, "operand type",
                   (const uint32_t *[]){forms[0]->operand_types, forms[1]->operand_types},
                   (uint32_t[]){forms[0]->operand_count, forms[1]->operand_count});
    note_part(listing, "properties",
              (const uint32_t *[]){&forms[0]->opaque_properties, &forms[1]->opaque_properties},
              false);
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < forms[side]->property_count + forms[side]->attribute_count; i++) {
            const IrNamedTerm *own = named_entry(forms[side], i);
            const char *name = ir_term_start(terms[side], own->name);
            const uint32_t *values[2];
            values[side] = &own->value;
            values[!side] = find_named(terms[!side], forms[!side], name);
            if (side == 0 || !values[0])
                note_part(listing, name, values,
                          vocabulary_is_syntax(listing.vocabulary, side, forms[side], own->name));
        }
    }
    return listing.parts;
}
