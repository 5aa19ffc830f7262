#include "debugger/fuzz/corpus/compilers.h"

#include "debugger/trials/tool.h"
#include "debugger/trials/trial.h"

enum { HELP_SECONDS = 60 };

static const char LOADS[] = "^--?(load-dialect-plugin|load-pass-plugin|irdl-file)(=|$)";
static const char HAS_NEXT_WORD[] =
    "^--?(load-dialect-plugin|load-pass-plugin|irdl-file|pass-pipeline|p)$";
static const char INPUT_OR_OUTPUT[] =
    "^([^-]|--?($|mlir-|verify-|log-|emit-bytecode|remark|split-input-file|output-split-marker|"
    "allow-unregistered-dialect|no-implicit-module|dump-pass-pipeline|run-reproducer|debug))";

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

bool fuzz_pass_is_test_only(const char *name) {
    return g_str_has_prefix(name, "test-") || strstr(name, "-test-");
}

static void free_pass(void *data) {
    FuzzPass *pass = data;
    g_free(pass->name);
    g_strfreev(pass->anchors);
    g_ptr_array_unref(pass->uses);
    g_ptr_array_unref(pass->options);
    g_ptr_array_unref(pass->seeds);
    g_ptr_array_unref(pass->kinds);
    g_free(pass);
}

static void free_command(void *data) {
    FuzzCommand *command = data;
    g_ptr_array_unref(command->pipeline);
    g_strfreev(command->settings);
    g_strfreev(command->words);
    g_free(command);
}

void fuzz_compiler_free(void *data) {
    FuzzCompiler *compiler = data;
    g_strfreev(compiler->words);
    g_ptr_array_unref(compiler->passes);
    g_hash_table_unref(compiler->passes_named);
    g_hash_table_unref(compiler->settings);
    g_hash_table_unref(compiler->commands);
    g_free(compiler);
}

/* Each flag with its value in one word. */
static GStrv join_values(char *const *flags) {
    g_autoptr(GStrvBuilder) joined = g_strv_builder_new();
    for (; *flags; flags++) {
        bool is_split = flags[1] && matches(HAS_NEXT_WORD, *flags);
        g_autofree char *word = g_strjoin("=", flags[0], is_split ? flags[1] : NULL, NULL);
        g_strv_builder_add(joined, word);
        flags += is_split;
    }
    return g_strv_builder_end(joined);
}

GStrv fuzz_compiler_words(char *const *words, guint tool) {
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (guint i = 0; i < tool; i++)
        g_strv_builder_add(kept, words[i]);
    g_autofree char *program = strchr(words[tool], '/') ? g_canonicalize_filename(words[tool], NULL)
                                                        : g_strdup(words[tool]);
    g_strv_builder_add(kept, program);
    g_auto(GStrv) flags = join_values(words + tool + 1);
    for (char **flag = flags; *flag; flag++) {
        g_auto(GStrv) parts = g_strsplit(*flag, "=", 2);
        if (!matches(LOADS, *flag) || !parts[1])
            continue;
        g_autofree char *path = g_file_test(parts[1], G_FILE_TEST_EXISTS)
                                    ? g_canonicalize_filename(parts[1], NULL)
                                    : g_strdup(parts[1]);
        g_autofree char *word = g_strdup_printf("--%s=%s", parts[0] + strspn(parts[0], "-"), path);
        g_strv_builder_add(kept, word);
    }
    return g_strv_builder_end(kept);
}

static FuzzPass *pass_named(FuzzCompiler *compiler, const char *name) {
    FuzzPass *pass = g_hash_table_lookup(compiler->passes_named, name);
    if (pass)
        return pass;
    pass = g_new(FuzzPass, 1);
    *pass = (FuzzPass){.name = g_strdup(name),
                       .uses = pipeline_new(),
                       .options = g_ptr_array_new_with_free_func(g_free),
                       .seeds = g_ptr_array_new(),
                       .kinds = g_ptr_array_new()};
    g_ptr_array_add(compiler->passes, pass);
    g_hash_table_insert(compiler->passes_named, pass->name, pass);
    return pass;
}

/* `values` are between spaces. */
static void add_options(FuzzPass *pass, const char *name, const char *values) {
    g_auto(GStrv) each = g_strsplit(values, " ", -1);
    for (char **value = each; *value; value++)
        g_ptr_array_add(pass->options, g_strconcat(name, "=", *value, NULL));
}

/* Text is never made up, since it may name a file or a program. `word` is "NAME" or "NAME=<TYPE>".
 */
static char *add_listed_option(FuzzPass *pass, const char *word) {
    char *name = g_strndup(word, strcspn(word, "="));
    const char *type = word + strlen(name);
    if (matches("^(debug|dump|print|test)-", name))
        return name;
    if (!*type)
        add_options(pass, name, "true true false");
    else if (matches("^=<u?(int|long)>", type))
        add_options(pass, name, "0 1 2 3 4 8 32");
    return name;
}

/* Under "Passes:" and "Pass Pipelines:", --help indents a pass, and its options further. */
static void read_help(FuzzCompiler *compiler, const char *help) {
    g_auto(GStrv) lines = g_strsplit(help, "\n", -1);
    size_t heading = G_MAXSIZE;
    FuzzPass *pass = NULL;
    g_autofree char *option = NULL;
    for (char **line = lines; *line; line++) {
        size_t indent = strspn(*line, " ");
        const char *text = *line + indent;
        g_autofree char *word = g_strndup(text, strcspn(text, " "));
        bool is_flag = g_str_has_prefix(word, "--");
        if (g_str_equal(text, "Passes:") || g_str_equal(text, "Pass Pipelines:")) {
            heading = indent;
        } else if (is_flag && indent <= heading) {
            heading = G_MAXSIZE;
            pass = NULL;
        } else if (is_flag && indent == heading + 2) {
            pass = pass_named(compiler, word + 2);
            pass->is_listed = true;
        } else if (pass && is_flag) {
            g_free(option);
            option = add_listed_option(pass, word + 2);
        } else if (pass && option && *word == '=') {
            add_options(pass, option, word + 1);
        }
    }
}

FuzzCompiler *fuzz_compiler_new(GStrv words, Progress progress) {
    FuzzCompiler *compiler = g_new(FuzzCompiler, 1);
    *compiler = (FuzzCompiler){
        words, g_ptr_array_new_with_free_func(free_pass), g_hash_table_new(g_str_hash, g_str_equal),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_command)};
    g_auto(GStrv) command = tool_add_flag(words, "--help");
    TrialPlan plan = {.command = command, .placeholder = TOOL_INPUT, .seconds = HELP_SECONDS};
    g_autoptr(Trial) trial = trial_run(&plan, ir_slice(""), progress);
    if (trial && !trial->error)
        read_help(compiler, trial->output->str);
    return compiler;
}

PipelinePass *fuzz_pass_copy(const PipelinePass *pass) {
    PipelinePass *copy = pipeline_pass_new(pass->name, "");
    copy->anchors = g_strdupv(pass->anchors);
    for (guint i = 0; i < pass->options->len; i++)
        g_ptr_array_add(copy->options, g_strdup(pass->options->pdata[i]));
    return copy;
}

static void learn_use(FuzzCompiler *compiler, const PipelinePass *use) {
    FuzzPass *pass = pass_named(compiler, use->name);
    pass->is_in_suite = true;
    pass->needs_anchors = !pass->is_listed;
    if (!pass->anchors)
        pass->anchors = g_strdupv(use->anchors);
    g_ptr_array_add(pass->uses, fuzz_pass_copy(use));
    for (guint i = 0; i < use->options->len; i++)
        g_ptr_array_add(pass->options, g_strdup(use->options->pdata[i]));
}

/* False if the flag is no pass. */
static bool read_passes(const FuzzCompiler *compiler, const char *flag, GPtrArray *pipeline) {
    g_auto(GStrv) parts = g_strsplit(flag + strspn(flag, "-"), "=", 2);
    const FuzzPass *known = parts[0] ? g_hash_table_lookup(compiler->passes_named, parts[0]) : NULL;
    GPtrArray *nested = matches("^--?(pass-pipeline|p)=", flag) ? pipeline_parse(parts[1]) : NULL;
    if (nested)
        g_ptr_array_extend_and_steal(pipeline, nested);
    else if (known)
        g_ptr_array_add(pipeline, pipeline_pass_new(parts[0], parts[1] ? parts[1] : ""));
    return nested || known;
}

FuzzCommand *fuzz_command_read(FuzzCompiler *compiler, char *const *flags, bool is_of_suite) {
    g_autoptr(GPtrArray) pipeline = pipeline_new();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) joined = join_values(flags);
    for (char **flag = joined; *flag; flag++) {
        if (read_passes(compiler, *flag, pipeline) || matches(LOADS, *flag) ||
            matches(INPUT_OR_OUTPUT, *flag))
            continue;
        if (is_of_suite)
            g_hash_table_add(compiler->settings, g_strdup(*flag));
        if (!g_hash_table_contains(compiler->settings, *flag))
            return NULL;
        g_strv_builder_add(builder, *flag);
    }
    for (guint i = 0; i < pipeline->len; i++) {
        const PipelinePass *use = pipeline->pdata[i];
        if (is_of_suite)
            learn_use(compiler, use);
        if (!g_hash_table_contains(compiler->passes_named, use->name))
            return NULL;
    }
    g_auto(GStrv) settings = g_strv_builder_end(builder);
    return fuzz_command_make(compiler, g_steal_pointer(&pipeline), settings);
}

/* Flags and a pipeline cannot be mixed, so if one pass has anchors, all get them. */
static bool anchor_all(const FuzzCompiler *compiler, const GPtrArray *pipeline) {
    bool is_nested = false;
    for (guint i = 0; i < pipeline->len; i++) {
        const PipelinePass *use = pipeline->pdata[i];
        const FuzzPass *pass = g_hash_table_lookup(compiler->passes_named, use->name);
        is_nested |= use->anchors || pass->needs_anchors;
    }
    for (guint i = 0; is_nested && i < pipeline->len; i++) {
        PipelinePass *use = pipeline->pdata[i];
        const FuzzPass *pass = g_hash_table_lookup(compiler->passes_named, use->name);
        if (!use->anchors)
            use->anchors =
                g_strdupv(pass->anchors ? pass->anchors : (char *[]){"builtin.module", NULL});
    }
    return is_nested;
}

static GStrv spell(const FuzzCompiler *compiler, const GPtrArray *pipeline, char *const *settings) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)compiler->words);
    g_strv_builder_add_many(words, TOOL_INPUT, "--allow-unregistered-dialect", NULL);
    g_strv_builder_addv(words, (const char **)settings);
    if (anchor_all(compiler, pipeline)) {
        g_autofree char *text = pipeline_text(pipeline);
        g_autofree char *flag = g_strconcat("--pass-pipeline=", text, NULL);
        g_strv_builder_add(words, flag);
        return g_strv_builder_end(words);
    }
    for (guint i = 0; i < pipeline->len; i++) {
        g_autofree char *flag = pipeline_flag(pipeline->pdata[i]);
        g_strv_builder_add(words, flag);
    }
    return g_strv_builder_end(words);
}

FuzzCommand *fuzz_command_make(FuzzCompiler *compiler, GPtrArray *pipeline, char *const *settings) {
    FuzzCommand *command = g_new(FuzzCommand, 1);
    *command =
        (FuzzCommand){.compiler = compiler,
                      .pipeline = pipeline,
                      .settings = settings ? g_strdupv((char **)settings) : g_new0(char *, 1)};
    command->words = spell(compiler, pipeline, command->settings);
    g_autofree char *text = launch_quote(command->words);
    FuzzCommand *known = g_hash_table_lookup(compiler->commands, text);
    if (known)
        free_command(command);
    else
        g_hash_table_insert(compiler->commands, g_steal_pointer(&text), command);
    return known ? known : command;
}
