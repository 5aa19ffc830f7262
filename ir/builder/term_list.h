/* Lists inside the raw text of a type or an attribute, as in "(i32, tuple<i1, i8>)". */
#ifndef IR_BUILDER_TERM_LIST_H
#define IR_BUILDER_TERM_LIST_H

#include "ir/model.h"

/* The raw text, holes included, which ir_builder_term takes back. The caller frees it. */
char *ir_term_text(IrTerms *terms, uint32_t term);

/* The same for the value of a property or an attribute. NULL if the op has none of that name. */
char *ir_attribute_text(IrTerms *terms, const IrOp *op, const char *name);

/* The first of `stops` that is outside brackets and strings, or else the end of the text. */
const char *ir_list_find(const char *text, const char *stops);

/* The items (char *) between commas, up to the bracket that closes the list or the end of the text.
 * `end` is set to that place, unless it is NULL. */
GPtrArray *ir_list_split(const char *text, const char **end);

char *ir_list_join(const char *open, const GPtrArray *items, const char *close);

#endif
