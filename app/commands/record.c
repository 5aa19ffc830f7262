#include "app/shell/launch_options.h"
#include "app/shell/run.h"

static int run(const Command *command, char **words, GError **error) {
    g_auto(Launch) launch = {0};
    if (!launch_parse(&launch, command, NULL, words, error))
        return 0;
    if (!launch.recording) {
        error_set(error, ERROR_USAGE, "name the recording with -o REC.irstep");
        return 0;
    }
    g_autoptr(Live) live = run_to_end(&launch, LIVE_PASS_THROUGH, error);
    return live ? live_exit_status(live, error) : 0;
}

const Command command_record = {"record", "-o REC (FILE.mlir [FLAGS] | -- COMPILER ARGS...)",
                                "Record a compile, with no screen.", run, LIVE_EXIT_OWN_FAILURE};
