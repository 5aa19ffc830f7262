/* Two compiles compared to their ends, as data. */
#ifndef DEBUGGER_QUESTIONS_DIFFERENCES_H
#define DEBUGGER_QUESTIONS_DIFFERENCES_H

#include "debugger/questions/data.h"
#include "history/compare/pipelines.h"

/* Each returns an array of the rows of that option of `compare`. */
json_t *differences_of_passes(const ComparePipelines *pipelines);
json_t *differences_of_outcome(const ComparePipelines *pipelines);
json_t *differences_of_ir(const ComparePipelines *pipelines, const ComparePass *pass);

/* {number, name, change, a_step, b_step} */
json_t *differences_name_pass(const ComparePass *pass);

#endif
