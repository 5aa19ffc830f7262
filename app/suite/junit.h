/* A suite's results as JUnit XML, which CI services show. */
#ifndef APP_SUITE_JUNIT_H
#define APP_SUITE_JUNIT_H

#include "app/suite/suite.h"

/* Each file is a test case, which fails where it would fail `irstep suite`. The caller frees it. */
char *junit_report(const Suite *suite, bool is_strict);

#endif
