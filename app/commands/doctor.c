/* Says which way in fits a tool. It reads the tool's file, and does not run it. */
#include "app/attach/probe_build.h"
#include "app/attach/probes.h"
#include "app/shell/command.h"
#include "debugger/live/launch.h"
#include "ir/escape.h"

#include <elf.h>
#include <stdio.h>

/* Any program that holds MLIR's verifier has this message. */
static const char VERIFIER_TEXT[] = " does not dominate this use";

enum { READY = 0, NOT_READY = 1 };

static bool has_text(GMappedFile *file, const char *text) {
    return g_mapped_file_get_length(file) &&
           memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), text,
                  strlen(text));
}

static bool is_elf(GMappedFile *file) {
    return g_mapped_file_get_length(file) >= SELFMAG &&
           memcmp(g_mapped_file_get_contents(file), ELFMAG, SELFMAG) == 0;
}

/* The paths of the shared libraries that it needs; a missing one is given by its name. */
static GStrv libraries_of(const char *program, GError **error) {
    /* ldd takes $ORIGIN from the path as given, but a running program from the link's target. */
    g_autofree char *target = realpath(program, NULL);
    g_autofree char *listing = NULL;
    if (!g_spawn_sync(NULL, (char *[]){"ldd", target, NULL}, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &listing, NULL,
                      NULL, error))
        return NULL;
    g_autoptr(GRegex) line =
        g_regex_new("(?|=> (/.*) \\(0x|(\\S+) => not found)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (g_regex_match(line, listing, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *path = g_match_info_fetch(match, 1);
        g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

static void advise_import(GString *out, const char *command) {
    g_string_append_printf(out,
                           "\nWith no rebuild, and a step for each pass only:\n"
                           "  %s --mlir-print-ir-after-all 2>&1 | irstep import -o log.irstep -\n",
                           command);
}

static int advise_shared(GString *out, const char *library, const char *command) {
    g_autofree char *real = realpath(library, NULL);
    if (!real) {
        g_string_append_printf(out, "It needs %s, which is not found. Set LD_LIBRARY_PATH.\n",
                               library);
        return NOT_READY;
    }
    g_string_append_printf(out, "It uses a shared MLIR, %s, so it needs no change.\n", real);
    g_autofree char *probe = probes_find(real, NULL);
    g_autofree char *prefix = g_canonicalize_filename("../..", real);
    if (probe)
        g_string_append(out, "irstep has the probe for that build. Run:\n");
    else
        g_string_append_printf(out,
                               "irstep has no probe for that build yet. It must be MLIR %d to %d, "
                               "with its headers. Run:\n  irstep probe build %s\n",
                               PROBE_OLDEST_MLIR, PROBE_NEWEST_MLIR, prefix);
    g_string_append_printf(out, "  irstep -- %s\n", command);
    if (!probe)
        advise_import(out, command);
    return probe ? READY : NOT_READY;
}

static int advise_static(GString *out, const char *holder, GMappedFile *file, const char *command,
                         GError **error) {
    if (has_text(file, WIRE_SOCKET_VARIABLE)) {
        g_string_append_printf(out, "MLIR and the probe are linked into %s. Run:\n  irstep -- %s\n",
                               holder, command);
        return READY;
    }
    g_autofree char *source = probes_source_directory(error);
    g_autofree char *target = g_path_get_basename(holder);
    if (!source)
        return NOT_READY;
    g_string_append_printf(
        out,
        "MLIR is linked statically into %s, with no probe. Relink it once (MLIR %d to %d).\n\n"
        "In CMake, after the target is defined:\n"
        "  find_package(irstep REQUIRED PATHS %s/cmake)\n"
        "  irstep_attach(%s)\n\n"
        "In Make or Bazel, compile this with the tool's own flags:\n"
        "  -I%s %s/probe/probe.cpp\n"
        "and link it in with the options that this prints:\n"
        "  irstep probe flags MLIR-VERSION\n",
        holder, PROBE_OLDEST_MLIR, PROBE_NEWEST_MLIR, source, target, source, source);
    advise_import(out, command);
    return NOT_READY;
}

static int advise_unknown(GString *out, const char *what, const char *command) {
    g_string_append_printf(out,
                           "%s. irstep follows it into any program that it\n"
                           "starts or library that it loads, and says if a probe is missing. Try:\n"
                           "  irstep -- %s\n"
                           "or ask 'irstep doctor' about that program or library.\n",
                           what, command);
    advise_import(out, command);
    return NOT_READY;
}

static int advise(GString *out, const char *program, const char *command, GError **error) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(program, FALSE, error);
    if (!file)
        return NOT_READY;
    if (!is_elf(file))
        return advise_unknown(out, "It is a script, so its file does not tell", command);
    g_auto(GStrv) libraries = libraries_of(program, error);
    if (!libraries)
        return NOT_READY;
    for (char **library = libraries; *library; library++)
        if (probes_is_mlir_library(*library))
            return advise_shared(out, *library, command);
    if (has_text(file, VERIFIER_TEXT))
        return advise_static(out, program, file, command, error);
    for (char **library = libraries; *library; library++) {
        g_autoptr(GMappedFile) other = g_mapped_file_new(*library, FALSE, NULL);
        if (other && has_text(other, VERIFIER_TEXT))
            return advise_static(out, *library, other, command, error);
    }
    return advise_unknown(out, "It is not linked with MLIR", command);
}

static int run(const Command *command, char **words, GError **error) {
    g_auto(GStrv) operands = command_parse(command, NULL, words, 1, G_MAXUINT, error);
    if (!operands)
        return 0;
    char **tool = operands + (operands[1] && g_str_equal(operands[0], "--"));
    bool is_file = strchr(*tool, '/') && g_file_test(*tool, G_FILE_TEST_IS_REGULAR);
    g_autofree char *program =
        is_file ? g_canonicalize_filename(*tool, NULL) : g_find_program_in_path(*tool);
    if (!program) {
        error_fail(error, "cannot find the tool '%s'", *tool);
        return 0;
    }
    g_autofree char *quoted = launch_quote(tool);
    g_autofree char *line = g_strconcat(quoted, tool[1] ? "" : " ARGS...", NULL);
    g_autoptr(GString) advice = g_string_new(program);
    g_string_append_c(advice, '\n');
    int status = advise(advice, program, line, error);
    g_autoptr(GString) shown = g_string_new("");
    ir_escape_append_lines(shown, ir_slice(advice->str));
    fputs(shown->str, stdout);
    return status;
}

const Command command_doctor = {"doctor", "-- TOOL [ARGS...]",
                                "Say how irstep can reach a compiler, and what to do.", run,
                                APP_EXIT_TROUBLE};
