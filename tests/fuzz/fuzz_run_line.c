/* The RUN-line reader. Whatever the test, each line has a label that finds it, and a command or a
 * problem. */
#include "app/lit/run_line.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *const substitutions[] = {"%plugin=a b.so", "%none=", "tool=bin/tool", "on=true", NULL};
    g_autoptr(GPtrArray) lines =
        run_lines_parse("dir/test.mlir", (IrSlice){(const char *)data, size}, substitutions);
    for (guint i = 0; i < lines->len; i++) {
        const RunLine *line = lines->pdata[i];
        g_assert(line->problem || line->tool < g_strv_length(line->command));
        g_assert(!line->source || (line->source->command && line->source->number == line->number));
    }
    const RunLine *last = lines->len ? lines->pdata[lines->len - 1] : NULL;
    g_assert(!last || run_lines_find(lines, last->label) == last);
    g_free(run_lines_describe(lines));
    return 0;
}
