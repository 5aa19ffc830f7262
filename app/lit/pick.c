#include "app/lit/pick.h"

#include "ir/decode.h"

#include <errno.h>

enum { FOLDER_NAME_DIGITS = 12 };

static const char SPLIT_FLAG[] = "split-input-file";

static IrSlice mapped_text(GMappedFile *file) {
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    return size ? (IrSlice){g_mapped_file_get_contents(file), size} : ir_slice("");
}

/* A pipe could not be read twice, so only a regular file is looked into. */
static GMappedFile *map_input(const Launch *launch, GError **error) {
    if (launch->input)
        return g_mapped_file_new(launch->input, FALSE, error);
    error_set(error, ERROR_USAGE, "--run and --part need an input file");
    return NULL;
}

static bool is_reproducer(IrSlice text) {
    return memmem(text.data, text.size, "{-#", 3) &&
           memmem(text.data, text.size, "mlir_reproducer:", strlen("mlir_reproducer:"));
}

GPtrArray *pick_offers(const Launch *launch) {
    if (!launch->is_default || !launch->given || !launch->input ||
        run_line_has_pass(launch->command))
        return NULL;
    g_autoptr(GMappedFile) file = map_input(launch, NULL);
    g_autoptr(GPtrArray) lines =
        run_lines_parse(launch->input, mapped_text(file), launch->substitutions);
    for (guint i = 0; i < lines->len; i++)
        if (((const RunLine *)lines->pdata[i])->has_pass)
            return g_steal_pointer(&lines);
    return NULL;
}

/* The path for a file made from the input. It lasts, so that a recording can be rerun, and the
 * same `identity` gives the same path, so that files do not pile up. */
static char *derived_path(const char *identity, const char *name, GError **error) {
    g_autofree char *here = g_get_current_dir();
    g_autofree char *key = g_strconcat(here, "\n", identity, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    digest[FOLDER_NAME_DIGITS] = '\0';
    g_autofree char *folder =
        g_build_filename(g_get_user_cache_dir(), "irstep", "inputs", digest, NULL);
    if (g_mkdir_with_parents(folder, 0700) == 0)
        return g_build_filename(folder, name, NULL);
    error_fail(error, "%s: %s", folder, g_strerror(errno));
    return NULL;
}

static const char *split_marker(char *const *command) {
    for (; *command; command++) {
        const char *value = run_line_flag(*command, SPLIT_FLAG);
        if (value && *value && value[1])
            return value + 1;
    }
    return "// -----";
}

/* Copies one part, after as many empty lines as stand before it in the input. */
static char *write_part(const char *input, IrSlice text, const char *marker, int part,
                        GError **error) {
    const char *end = text.data + text.size;
    IrSlice chosen = {0};
    int count = 0;
    for (const char *start = text.data; start;) {
        const char *next = memmem(start, (size_t)(end - start), marker, strlen(marker));
        if (++count == part)
            chosen = (IrSlice){start, (size_t)((next ? next : end) - start)};
        start = next ? next + strlen(marker) : NULL;
    }
    if (!chosen.data) {
        error_fail(error, "%s has no part %d: '%s' divides it into %d, counted from 1", input, part,
                   marker, count);
        return NULL;
    }
    g_autoptr(GString) copy = g_string_new("");
    for (const char *at = text.data; (at = memchr(at, '\n', (size_t)(chosen.data - at))); at++)
        g_string_append_c(copy, '\n');
    g_string_append_len(copy, chosen.data, (gssize)chosen.size);
    g_autofree char *identity = g_strdup_printf("%s\n%s\n%d", input, marker, part);
    g_autofree char *name = g_path_get_basename(input);
    g_autofree char *path = derived_path(identity, name, error);
    return path && g_file_set_contents(path, copy->str, (gssize)copy->len, error)
               ? g_steal_pointer(&path)
               : NULL;
}

typedef struct {
    const Launch *launch;
    const char *part; /* the file that stands in for the input, or NULL */
} Picker;

static void add_words(const Picker *picker, GStrvBuilder *builder, char *const *words) {
    for (; *words; words++)
        if (!picker->part || !run_line_flag(*words, SPLIT_FLAG))
            g_strv_builder_add(builder, picker->part && g_str_equal(*words, picker->launch->input)
                                            ? picker->part
                                            : *words);
}

char *pick_find_tool(const char *name) {
    const char *standard = launch_default_compiler();
    g_autofree char *standard_name = g_path_get_basename(standard);
    if (g_str_equal(name, "mlir-opt") || g_str_equal(name, standard_name))
        return g_strdup(standard);
    g_autofree char *in_path = g_find_program_in_path(name);
    g_autofree char *folder = g_path_get_dirname(standard);
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    bool use_beside = !in_path && strchr(standard, '/') && !strchr(name, '/') &&
                      g_file_test(beside, G_FILE_TEST_IS_EXECUTABLE);
    return g_strdup(use_beside ? beside : name);
}

static bool add_line(const Picker *picker, const RunLine *line, const char *piped,
                     GStrvBuilder *builder, GError **error) {
    g_autofree char *tool = pick_find_tool(line->command[line->tool]);
    g_autofree char *program = g_find_program_in_path(tool);
    if (!program) {
        error_fail(error,
                   "cannot find '%s' for RUN line %s: put it on PATH, or add --subst '%s=PATH'",
                   tool, line->label, line->command[line->tool]);
        return false;
    }
    for (guint i = 0; i < line->tool; i++)
        g_strv_builder_add(builder, line->command[i]);
    g_strv_builder_add(builder, tool);
    if (piped)
        g_strv_builder_add(builder, piped);
    add_words(picker, builder, line->command + line->tool + 1);
    return true;
}

/* Runs one compiler of a pipe, and returns the file that holds its output. */
static char *run_source(const Picker *picker, const RunLine *line, const char *piped,
                        GError **error) {
    g_autofree char *identity =
        g_strconcat(picker->part ? picker->part : picker->launch->input, "\n", line->label, NULL);
    g_autofree char *output = derived_path(identity, "piped.mlir", error);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (!output || !add_line(picker, line, piped, builder, error))
        return NULL;
    g_strv_builder_add_many(builder, "-o", output, NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autofree char *complaint = NULL;
    int status;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                      NULL, NULL, &complaint, &status, error))
        return NULL;
    if (status == 0)
        return g_steal_pointer(&output);
    error_fail(error, "an earlier compiler of the pipe failed; debug that one with --run %s\n%s",
               line->label, g_strchomp(complaint));
    return NULL;
}

static bool add_pipe(const Picker *picker, const RunLine *line, GStrvBuilder *builder,
                     GError **error) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    for (const RunLine *source = line->source; source; source = source->source)
        g_ptr_array_insert(sources, 0, (void *)source);
    g_autofree char *piped = NULL;
    for (guint i = 0; i < sources->len; i++) {
        g_autofree char *input = g_steal_pointer(&piped);
        piped = run_source(picker, sources->pdata[i], input, error);
        if (!piped)
            return false;
    }
    if (!add_line(picker, line, piped, builder, error))
        return false;
    for (char **flag = picker->launch->given + 1; *flag; flag++)
        if (!g_str_equal(*flag, picker->launch->input))
            g_strv_builder_add(builder, *flag);
    return true;
}

static const RunLine *find_line(const Launch *launch, IrSlice text, const GPtrArray *lines,
                                const char *label, GError **error) {
    const RunLine *line = run_lines_find(lines, label);
    g_autofree char *list = run_lines_describe(lines);
    const char *encoding = ir_take_encoding(&text);
    if (!launch->is_default)
        error_set(error, ERROR_USAGE,
                  "--run takes the compiler from the file, so it cannot go with '--'");
    else if (!g_str_equal(encoding, "UTF-8"))
        error_fail(error, "%s is in %s, which neither lit nor MLIR reads: save it as UTF-8",
                   launch->input, encoding);
    else if (lines->len == 0)
        error_fail(error, "%s has no RUN line, when read as UTF-8 text", launch->input);
    else if (!line)
        error_fail(error, "%s has no RUN line '%s'. It has:\n%s", launch->input, label, list);
    else if (line->problem)
        error_fail(error, "cannot use RUN line %s of %s: %s\n  %s", line->label, launch->input,
                   line->problem, line->text);
    else
        return line;
    return NULL;
}

bool pick_command(Launch *launch, const char *label, int part, GError **error) {
    bool plain = !label && !part;
    if (plain && (!launch->input || !launch->is_default || run_line_has_pass(launch->given)))
        return true;
    g_autoptr(GMappedFile) file = map_input(launch, plain ? NULL : error);
    if (!file)
        return plain;
    IrSlice text = mapped_text(file);
    g_autoptr(GPtrArray) lines =
        label ? run_lines_parse(launch->input, text, launch->substitutions) : NULL;
    const RunLine *line = label ? find_line(launch, text, lines, label, error) : NULL;
    if (label && !line)
        return false;
    const RunLine *first = line;
    while (first && first->source)
        first = first->source;
    const char *marker = split_marker(first ? first->command : launch->given);
    g_autofree char *copy = part ? write_part(launch->input, text, marker, part, error) : NULL;
    if (part && !copy)
        return false;

    Picker picker = {launch, copy};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (!line)
        add_words(&picker, builder, launch->given);
    else if (!add_pipe(&picker, line, builder, error))
        return false;
    if (!line && launch->is_default && !run_line_has_pass(launch->given) && is_reproducer(text))
        g_strv_builder_add(builder, "--run-reproducer");
    g_strfreev(launch->command);
    launch->command = g_strv_builder_end(builder);
    return true;
}
