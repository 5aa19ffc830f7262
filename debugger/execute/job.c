#include "debugger/execute/job.h"

static void clear_call(void *call) {
    outcome_free(((JobCall *)call)->outcome);
}

Job *job_new(const Function *function) {
    Job *job = g_new(Job, 1);
    *job = (Job){.function = function, .calls = g_array_new(FALSE, FALSE, sizeof(JobCall))};
    g_array_set_clear_func(job->calls, clear_call);
    return job;
}

void job_free(void *data) {
    Job *job = data;
    g_array_unref(job->calls);
    g_free(job->failure);
    g_clear_pointer(&job->rules, g_hash_table_unref);
    g_free(job);
}

void job_add_call(Job *job, JobCall call) {
    call.outcome = outcome_new();
    g_array_append_val(job->calls, call);
}
