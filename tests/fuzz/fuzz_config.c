/* The config file. Whatever it holds, it starts nothing, ends nothing, and says only errors. */
#include "tests/fuzz/fuzz.h"
#include "views/commands/config.h"
#include "views/start.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_auto(Compiler) compiler = {0};
    g_autoptr(ViewContext) context = view_context_new(&compiler, NULL);
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    view_config_read(context, "config", text);
    g_assert(!debugger_history(context->debugger) && !context->signals->quitting);
    g_assert(context->console->message_is_error == (context->console->message->len > 0));
    g_assert(context->options->term_limit >= 0 && *context->options->debugger);
    g_autoptr(HistoryReport) report = history_report_new();
    view_keys_report_with_arguments(context->keys, report);
    return 0;
}
