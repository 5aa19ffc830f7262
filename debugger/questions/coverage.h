/* The rows of `coverage`, for every command that gives them. */
#ifndef DEBUGGER_QUESTIONS_COVERAGE_H
#define DEBUGGER_QUESTIONS_COVERAGE_H

#include "debugger/coverage.h"
#include "debugger/questions/data.h"

json_t *data_of_coverage(Coverage *coverage, const CoveragePattern *pattern);

#endif
