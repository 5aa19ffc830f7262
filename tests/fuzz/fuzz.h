/* What the libFuzzer harnesses share. `scripts/test fuzz` builds and runs them. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "history/store/history.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A new, empty file in the temporary folder. */
char *fuzz_scratch_file(void);

/* Asks a recording all that the commands can. Returns whether it had no failure. */
bool fuzz_read_all(const char *path);

#endif
