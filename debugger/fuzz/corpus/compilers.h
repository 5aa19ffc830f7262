/* The compilers that a suite runs, their passes, and the commands that are made of those. */
#ifndef DEBUGGER_FUZZ_CORPUS_COMPILERS_H
#define DEBUGGER_FUZZ_CORPUS_COMPILERS_H

#include "debugger/trials/pipeline.h"
#include "ir/progress.h"

typedef struct FuzzCompiler FuzzCompiler;

typedef struct {
    char *name;
    bool is_listed;     /* by --help, so it can be a flag of its own; a plugin's cannot */
    bool is_in_suite;   /* some RUN line has it */
    GStrv anchors;      /* where it stands in a pipeline; NULL if that is not known */
    bool needs_anchors; /* as a flag of its own, it does not run */
    GPtrArray *uses;    /* PipelinePass *: as the suite has it */
    GPtrArray *options; /* char *: "NAME=VALUE", from the suite and from --help */

    /* What the campaign has learnt of it. */
    GPtrArray *seeds; /* Seed *: that it changes */
    GPtrArray *kinds; /* OpKind *: that it has a pattern for */
    bool has_run;
    guint refusals;
    double cost, gain;
} FuzzPass;

typedef struct {
    FuzzCompiler *compiler;
    GPtrArray *pipeline; /* PipelinePass *, whose anchors may be NULL */
    GStrv settings;      /* the flags that are no pass */
    GStrv words;         /* all of it, with TOOL_INPUT */
    bool has_started;    /* on some batch */
    bool is_refused;     /* the compiler does not take it */
} FuzzCommand;

struct FuzzCompiler {
    GStrv words; /* the program, and the flags that load its dialects */
    GPtrArray *passes;
    GHashTable *passes_named;
    GHashTable *settings; /* all that the suite gives it */
    GHashTable *commands; /* by their text */
};

void fuzz_compiler_free(void *data);

/* The words of a FuzzCompiler for a command whose program is `words[tool]`. */
GStrv fuzz_compiler_words(char *const *words, guint tool);

/* It takes `words`, and runs the program to ask for its passes. */
FuzzCompiler *fuzz_compiler_new(GStrv words, Progress progress);

/* The command with these flags, less those that only concern input and output. With `is_of_suite`
 * the compiler learns its passes and settings; without, it is NULL if one of them is unknown. */
FuzzCommand *fuzz_command_read(FuzzCompiler *compiler, char *const *flags, bool is_of_suite);

/* It takes `pipeline`. `settings` may be NULL. The result is the compiler's. */
FuzzCommand *fuzz_command_make(FuzzCompiler *compiler, GPtrArray *pipeline, char *const *settings);

PipelinePass *fuzz_pass_copy(const PipelinePass *pass);

/* Its name says that it exists only for tests. */
bool fuzz_pass_is_test_only(const char *name);

#endif
