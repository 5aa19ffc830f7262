#include "debugger/reduce/flags.h"

#include "debugger/trials/pipeline.h"

typedef struct {
    char *const *command;
    char *const *flags; /* the words after the compiler */
    size_t at;          /* the one to replace */
    GPtrArray *commands;
} Variants;

/* `words` ends with NULL. */
static void add_variant(Variants *variants, char *const *words) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (char *const *word = variants->command; word < variants->flags; word++)
        g_strv_builder_add(command, *word);
    g_strv_builder_add(command, TOOL_INPUT);
    for (size_t i = 0; variants->flags[i]; i++) {
        if (i == variants->at)
            g_strv_builder_addv(command, (const char **)words);
        else if (!g_str_equal(variants->flags[i], TOOL_INPUT))
            g_strv_builder_add(command, variants->flags[i]);
    }
    g_ptr_array_add(variants->commands, g_strv_builder_end(command));
}

/* Of the pipeline, or if that is NULL of the pass as a flag. */
static void add_spelling(Variants *variants, const GPtrArray *pipeline, const PipelinePass *pass) {
    g_autofree char *text = pipeline ? pipeline_text(pipeline) : NULL;
    g_autofree char *flag =
        text ? g_strconcat("--pass-pipeline=", text, NULL) : pipeline_flag(pass);
    add_variant(variants, (char *[]){flag, NULL});
}

static void drop_options(Variants *variants, const GPtrArray *pipeline, PipelinePass *pass) {
    GPtrArray *options = pass->options;
    if (options->len > 1) {
        g_autoptr(GPtrArray) none = g_ptr_array_new();
        pass->options = none;
        add_spelling(variants, pipeline, pass);
        pass->options = options;
    }
    for (guint i = 0; i < options->len; i++) {
        char *option = g_ptr_array_steal_index(options, i);
        add_spelling(variants, pipeline, pass);
        g_ptr_array_insert(options, (gint)i, option);
    }
}

static void simplify_pipeline(Variants *variants, GPtrArray *pipeline) {
    for (guint i = pipeline->len; pipeline->len > 1 && i-- > 0;) {
        PipelinePass *pass = g_ptr_array_steal_index(pipeline, i);
        add_spelling(variants, pipeline, NULL);
        g_ptr_array_insert(pipeline, (gint)i, pass);
    }
    g_auto(GStrv) flags = g_new0(char *, pipeline->len + 1);
    for (guint i = 0; i < pipeline->len; i++)
        flags[i] = pipeline_flag(pipeline->pdata[i]);
    add_variant(variants, flags);
    for (guint i = 0; i < pipeline->len; i++)
        drop_options(variants, pipeline, pipeline->pdata[i]);
}

static void simplify_flag(Variants *variants, const char *flag) {
    g_auto(GStrv) parts = g_strsplit(flag + strspn(flag, "-"), "=", 2);
    if (*flag != '-' || !parts[0] || !parts[1])
        return;
    if (g_str_equal(parts[0], "pass-pipeline")) {
        g_autoptr(GPtrArray) pipeline = pipeline_parse(parts[1]);
        if (pipeline)
            simplify_pipeline(variants, pipeline);
    } else if (strchr(parts[1], '=')) {
        g_autoptr(PipelinePass) pass = pipeline_pass_new(parts[0], parts[1]);
        drop_options(variants, NULL, pass);
    }
}

static void free_command(void *command) {
    g_strfreev(command);
}

GPtrArray *flags_simpler(const Tool *tool, char *const *command) {
    Variants variants = {.command = command,
                         .flags = tool_flags_of(tool, command),
                         .commands = g_ptr_array_new_with_free_func(free_command)};
    for (variants.at = g_strv_length((char **)variants.flags); variants.at-- > 0;)
        if (!g_str_equal(variants.flags[variants.at], TOOL_INPUT))
            add_variant(&variants, (char *[]){NULL});
    for (variants.at = 0; variants.flags[variants.at]; variants.at++)
        simplify_flag(&variants, variants.flags[variants.at]);
    return variants.commands;
}
