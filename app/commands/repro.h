/* What `reduce` shares with `repro`, whose test it starts from. */
#ifndef APP_COMMANDS_REPRO_H
#define APP_COMMANDS_REPRO_H

#include "debugger/questions/question.h"
#include "debugger/reduce/repro.h"

enum { REPRO_EXIT_NOT_CONFIRMED = 1 };

// clang-format off
#define REPRO_TOOL_OPTION {"tool", 0, "TOOL", "Use this *-opt tool, not the recorded compiler"}
#define REPRO_TIMEOUT_OPTION {"timeout", 0, "SECONDS", "Give up a run after this long"}
// clang-format on

/* What the test is to show, in a phrase. The caller frees it. */
char *repro_describe(const Repro *repro);

/* That of --timeout, or else a limit that suits the recording. */
bool repro_read_timeout(const QuestionCall *call, double *seconds, GError **error);

/* Shows the commands, which come from the recording, and asks unless --yes was given. `purpose` is
 * like "confirming the test". With `repro`, it adds what else confirming that may run. */
bool repro_may_run(const QuestionCall *call, const char *purpose, char *const *command,
                   const Repro *repro);

/* Runs repro_confirm, and returns the accepted trial. If there is none, it tells the user why. */
Trial *repro_find_test(QuestionCall *call, Repro *repro, const Judge *judge, double seconds);

#endif
