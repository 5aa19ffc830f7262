/* What it takes to start a compiler under the probe. */
#ifndef DEBUGGER_LIVE_LAUNCH_H
#define DEBUGGER_LIVE_LAUNCH_H

#include "history/store/history.h"
#include "ir/error.h"
#include "ir/wire.h"

/* Where the libraries come from that go into a compiler. The caller frees each result. */
typedef struct {
    char *(*preload)(void); /* NULL in an irstep that has none */
    /* NULL with no error if it is yet to be built, or if the library needs none. */
    char *(*probe_for)(const char *mlir_library, GError **error);
    GStrv (*builder_for)(const char *mlir_library); /* the command, or NULL if it needs none */
    /* The answer to "library" (ir/wire.h), or NULL if there is nothing to patch in the file. */
    GBytes *(*patch_for)(const char *file);
    /* Why a command that loaded these large files recorded nothing; NULL if none holds MLIR. */
    char *(*explain_silence)(char *const *files, const char *command);
    bool (*has_mlir)(const char *program);
} LaunchProbes;

typedef struct {
    const LaunchProbes *probes;
    GStrv command;   /* the compiler and its arguments */
    bool is_default; /* it was made from FILE and FLAGS, with the default mlir-opt */
    char *directory; /* where it runs; NULL for here */
    char *recording; /* -o, or NULL */
    /* Borrowed; NULL for irstep's own. A run that has one is an experiment, and leaves no process.
     */
    GStrv environment;
    /* For a detached run. */
    bool may_fork; /* it may be a fork of a compiler that has started, with no standard input */
    bool may_bind; /* as FORKER_BOUND */
    const char *output; /* borrowed; a file for its standard output, and then it has no input */
    WireCheck check;
    bool checks_round_trip;          /* whether the IR parses back */
    GStrv only_passes, only_symbols; /* globs; NULL for all */
    gint64 max_steps;                /* 0 for no limit */
    double timeout;                  /* in seconds; 0 for none */
    gboolean keep_loops;             /* never stop a run that seems to loop */

    /* For app/lit/pick.h. They are NULL in a launch that launch_parse did not make. */
    GStrv given;         /* `command` as the user gave it */
    char *input;         /* the regular file that it reads, or NULL */
    GStrv substitutions; /* --subst */
} Launch;

/* Sets the command, the directory, the check and the filters as a recording says they were. It
 * asks for a round trip only if the recording has a finding that needs one. */
void launch_read_recording(Launch *launch, History *history);

void launch_clear(Launch *launch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Launch, launch_clear)

/* $IRSTEP_MLIR_OPT, or the one that this build's probe is for. */
const char *launch_default_compiler(void);

/* The path of a library that is installed beside the one that irstep preloads. It fails if there is
 * none. The caller frees it. */
char *launch_own_library(const LaunchProbes *probes, const char *name, GError **error);

/* LD_PRELOAD has no way to quote its separators, so a path that has one is spelled as an open
 * `file`. Otherwise that is -1. The caller frees the one and closes the other. */
char *launch_spell_preload(const char *library, int *file);
/* It takes `environment`, as g_environ_setenv does. */
GStrv launch_add_preload(GStrv environment, const char *library);

/* Whether the command names a file of a size that suggests weights. */
bool launch_is_bulky(const Launch *launch);

const char *launch_check_word(WireCheck check);

/* The command as a shell would take it. */
char *launch_quote(char *const *command);

#endif
