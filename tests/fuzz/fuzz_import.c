/* The importer. Whatever the log, it finds no dump or makes a recording that reads whole. */
#include "history/import/import.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *log = fuzz_scratch_file();
    g_autofree char *recording = fuzz_scratch_file();
    g_file_set_contents_full(log, (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                             NULL);
    ImportSummary summary = {0};
    bool imported = import_dumps(&(ImportRequest){log, recording, .force = true}, &summary, NULL);
    g_assert(summary.dumps ? fuzz_read_all(recording) : !imported);
    unlink(log);
    unlink(recording);
    return 0;
}
