/* A textual pass pipeline as a flat list of passes, to take some of them away. */
#ifndef DEBUGGER_TRIALS_PIPELINE_H
#define DEBUGGER_TRIALS_PIPELINE_H

#include "history/store/steps.h"
#include "ir/model.h"

typedef struct {
    GStrv anchors; /* the ops that it is nested in, outermost first; at least one */
    char *name;
    GPtrArray *options; /* char *: "max-iterations=10" */
} PipelinePass;

/* A pipeline is a GPtrArray that owns its PipelinePass elements. */
GPtrArray *pipeline_new(void);

/* Of "builtin.module(func.func(cse), canonicalize{top-down=true})". NULL for other text. */
GPtrArray *pipeline_parse(const char *text);

/* Appends the recorded pass `frame`, which ran on `anchor`. */
void pipeline_add_frame(GPtrArray *pipeline, const HistoryFrame *frame, const IrOp *anchor);

/* What --pass-pipeline takes, for a pipeline that is not empty. The caller frees it. */
char *pipeline_text(const GPtrArray *pipeline);

/* The pass as a flag of its own: "--canonicalize=top-down=true". The caller frees it. */
char *pipeline_flag(const PipelinePass *pass);

/* Reads what follows the "=" of such a flag, or stands between a pass's braces. */
PipelinePass *pipeline_pass_new(const char *name, const char *options);
void pipeline_pass_free(PipelinePass *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PipelinePass, pipeline_pass_free)

#endif
