/* The types and attributes in which two ops differ. */
#ifndef HISTORY_COMPARE_PARTS_H
#define HISTORY_COMPARE_PARTS_H

#include "history/compare/pipelines.h"

typedef struct {
    const char *name; /* an attribute's, "type", "operand type" or "properties" */
    bool is_present[2];
    uint32_t terms[2];
    bool is_syntax; /* as vocabulary_is_syntax */
} ComparePart;

/* Each ComparePart that differs. Of the types, it gives only the first. */
GArray *compare_parts(const ComparePipelines *pipelines, const IrForm *const forms[2]);

#endif
