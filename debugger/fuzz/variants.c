#include "debugger/fuzz/variants.h"

#include "debugger/fuzz/corpus/chance.h"

enum { MAX_PASSES = 6 };

static void change_option(PipelinePass *use, const FuzzPass *pass, GRand *chance) {
    const char *option = chance_pick(chance, pass->options);
    if (!option)
        return;
    size_t length = strcspn(option, "=");
    for (guint i = use->options->len; i-- > 0;) {
        const char *old = use->options->pdata[i];
        if (strcspn(old, "=") == length && strncmp(old, option, length) == 0)
            g_ptr_array_remove_index(use->options, i);
    }
    g_ptr_array_add(use->options, g_strdup(option));
}

/* Until it is known to run, a failure must not be an option's fault. */
static PipelinePass *make_use(const FuzzPass *pass, GRand *chance) {
    const PipelinePass *known = chance_of(chance, 85) ? chance_pick(chance, pass->uses) : NULL;
    PipelinePass *use = known ? fuzz_pass_copy(known) : pipeline_pass_new(pass->name, "");
    while ((pass->has_run || pass->is_in_suite) && chance_of(chance, 45))
        change_option(use, pass, chance);
    return use;
}

FuzzCommand *variant_of_pass(FuzzCompiler *compiler, const FuzzPass *pass, GRand *chance) {
    GPtrArray *pipeline = pipeline_new();
    g_ptr_array_add(pipeline, make_use(pass, chance));
    return fuzz_command_make(compiler, pipeline, NULL);
}

FuzzCommand *variant_of_command(const FuzzCommand *command, const FuzzPass *other, GRand *chance) {
    GPtrArray *pipeline = pipeline_new();
    for (guint i = 0; i < command->pipeline->len; i++)
        g_ptr_array_add(pipeline, fuzz_pass_copy(command->pipeline->pdata[i]));
    guint at = chance_below(chance, pipeline->len);
    if (pipeline->len > 1 && chance_of(chance, 35)) {
        PipelinePass *moved = g_ptr_array_steal_index(pipeline, at);
        g_ptr_array_insert(pipeline, (gint)chance_below(chance, pipeline->len + 1), moved);
    } else if (other && pipeline->len < MAX_PASSES && (!pipeline->len || chance_of(chance, 75))) {
        at = chance_of(chance, 60) ? pipeline->len : at;
        g_ptr_array_insert(pipeline, (gint)at, make_use(other, chance));
    } else if (pipeline->len) {
        PipelinePass *use = pipeline->pdata[at];
        change_option(use, g_hash_table_lookup(command->compiler->passes_named, use->name), chance);
    }
    return fuzz_command_make(command->compiler, pipeline, command->settings);
}
