#include "history/import/import.h"

#include "history/explain/explainer.h"
#include "history/import/folder.h"
#include "history/import/passes.h"

#include <errno.h>

enum { COMMIT_MICROSECONDS = 500000 };

typedef struct {
    const char *source, *recording;
    ImportSummary *summary;
    HistoryRecorder *recorder;
    ImportPasses *passes;
    ImportOutput output;
    gint64 commit_time;
    bool ends_cut_short;
} Import;

static const char *source_name(const Import *import) {
    return g_str_equal(import->source, "-") ? "standard input" : import->source;
}

static bool start(Import *import, GError **error) {
    import->recorder = history_recorder_create(import->recording, error);
    if (!import->recorder)
        return false;
    history_set_meta(history_recorder_history(import->recorder), "origin", "import");
    import->passes = import_passes_new(import->recorder, source_name(import));
    return true;
}

static bool add_dump(Import *import, ImportDump *dump, GError **error) {
    if (!import->recorder && !start(import, error)) {
        import_dump_free(dump);
        return false;
    }
    import->summary->dumps++;
    import_passes_add(import->passes, dump);
    if (g_get_monotonic_time() >= import->commit_time) {
        history_recorder_commit(import->recorder);
        import->commit_time = g_get_monotonic_time() + COMMIT_MICROSECONDS;
    }
    return history_check(history_recorder_history(import->recorder), error);
}

static bool read_log(Import *import, FILE *stream, const ImportFile *file, GError **error) {
    g_autoptr(ImportLog) log = import_log_new(stream);
    unsigned *cut_short = &import->summary->cut_short;
    for (;;) {
        unsigned cut_before = *cut_short;
        ImportDump *dump =
            import_log_next(log, import->passes && import_passes_want_result(import->passes),
                            &import->output, cut_short);
        if (!dump) {
            import->ends_cut_short |= *cut_short > cut_before;
            return true;
        }
        dump->folder = file->folder;
        dump->is_top_level |= file->is_top_level;
        if (!add_dump(import, dump, error))
            return false;
    }
}

static bool read_file(Import *import, const ImportFile *file, GError **error) {
    FILE *stream = g_str_equal(file->path, "-") ? stdin : fopen(file->path, "re");
    bool is_read = stream && read_log(import, stream, file, error);
    if (!stream || (is_read && ferror(stream))) {
        error_set(error, ERROR_FILE, "%s: %s", file->path, g_strerror(errno));
        is_read = false;
    }
    if (stream && stream != stdin)
        fclose(stream);
    return is_read;
}

static bool read_source(Import *import, GError **error) {
    if (!g_file_test(import->source, G_FILE_TEST_IS_DIR))
        return read_file(import, &(ImportFile){.path = (char *)import->source}, error);
    g_autoptr(GArray) files = import_folder_files(import->source, error);
    for (guint i = 0; files && i < files->len; i++)
        if (!read_file(import, &g_array_index(files, ImportFile, i), error))
            return false;
    return files != NULL;
}

static bool finish(Import *import, GError **error) {
    if (!import->recorder) {
        error_set(error, ERROR_FOREIGN,
                  "%s holds no whole IR dump, which starts with a line such as\n"
                  "  // -----// IR Dump After CSE (cse) //----- //\n"
                  "Run the compiler with --mlir-print-ir-after-all, and keep its stderr as UTF-8.",
                  source_name(import));
        return false;
    }
    History *history = history_recorder_history(import->recorder);
    HistoryState state = import->ends_cut_short ? HISTORY_UNFINISHED : HISTORY_FINISHED;
    bool failed = import_passes_end(import->passes, &import->output);
    history_recorder_finish(import->recorder, HISTORY_UNFINISHED, 0);
    g_autoptr(Explainer) explainer = explainer_new(history);
    explainer_finish(explainer, HISTORY_FINISHED, failed ? HISTORY_UNKNOWN_STATUS : 0);
    history_recorder_finish(import->recorder, state, HISTORY_UNKNOWN_STATUS);
    import->summary->steps = history_step_count(history);
    return history_check(history, error);
}

bool import_dumps(const char *source, const char *recording, ImportSummary *summary,
                  GError **error) {
    *summary = (ImportSummary){0};
    Import import = {.source = source, .recording = recording, .summary = summary};
    import_output_init(&import.output);
    bool imported = read_source(&import, error) && finish(&import, error);
    import_passes_free(import.passes);
    history_recorder_free(import.recorder);
    import_output_clear(&import.output);
    return imported;
}
