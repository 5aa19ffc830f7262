#include "history/import/import.h"

#include "history/explain/explainer.h"
#include "history/import/folder.h"
#include "history/import/log.h"
#include "history/import/passes.h"

enum { COMMIT_MICROSECONDS = 500000 };

typedef struct {
    const ImportRequest *request;
    ImportSummary *summary;
    HistoryRecorder *recorder;
    ImportPasses *passes;
    ImportOutput output;
    const char *run_name;
    gint64 commit_time;
    bool has_gap; /* a dump was left out since the last that was not */
    bool has_many_logs, is_in_run, has_failure, is_unfinished;
} Import;

G_GNUC_PRINTF(2, 3) static void warn(Import *import, const char *format, ...) {
    if (!import->summary->warnings)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(import->summary->warnings, format, arguments);
    g_string_append_c(import->summary->warnings, '\n');
    va_end(arguments);
}

static bool start(Import *import, GError **error) {
    import->recorder = history_recorder_create(import->request->recording, false, error);
    if (!import->recorder)
        return false;
    history_set_meta(history_recorder_history(import->recorder), "origin", "import");
    import->passes = import_passes_new(import->recorder);
    return true;
}

static void end_run(Import *import) {
    if (import->is_in_run)
        import->has_failure |= import_passes_end(import->passes, &import->output);
    import->is_unfinished |= import->has_gap;
    import->is_in_run = import->has_gap = false;
}

static bool add_dump(Import *import, ImportDump *dump, GError **error) {
    if (!import->recorder && !start(import, error)) {
        import_dump_free(dump);
        return false;
    }
    if (!import->is_in_run) {
        import_passes_begin(import->passes, import->run_name);
        import->summary->runs++;
        import->is_in_run = true;
    }
    import->summary->dumps++;
    import_passes_add(import->passes, dump);
    if (g_get_monotonic_time() >= import->commit_time) {
        history_recorder_commit(import->recorder);
        import->commit_time = g_get_monotonic_time() + COMMIT_MICROSECONDS;
    }
    return history_check(history_recorder_history(import->recorder), error);
}

static void remark_on_gap(ImportDump *dump) {
    ImportDiagnostic remark = {.severity = WIRE_REMARK,
                               .message = g_strdup("a damaged dump is left out here, so this step "
                                                   "may hold the work of other passes too")};
    g_array_append_val(dump->output.diagnostics, remark);
}

/* Wrapping that shows in one dump may hide in the next, so such a log is refused. But in a folder
 * of logs only the dump is left out: XLA's threads write over each other's. */
static bool read_dumps(Import *import, ImportSection *section, const ImportFile *file,
                       ImportFlaws *flaws, GError **error) {
    for (;;) {
        ImportFlaws before = *flaws;
        bool want_result = import->is_in_run && import_passes_want_result(import->passes);
        ImportDump *dump = import_log_next(section, want_result, &import->output, flaws);
        bool is_broken = flaws->broken.count > before.broken.count && !import->request->force;
        import->has_gap |= is_broken || flaws->cut_short.count > before.cut_short.count;
        if (is_broken && dump) {
            import_output_move(&import->output, &dump->output);
            import_dump_free(dump);
        }
        if (is_broken && !import->has_many_logs)
            return error_set(error, ERROR_FOREIGN,
                             "%s:%" G_GUINT64_FORMAT ": the dump is broken here, as if lines were "
                             "wrapped, cut or written over.\nUse the log as the compiler wrote it, "
                             "or add --force to import it as it stands.",
                             import_stream_name(file->path), flaws->broken.first_line);
        if (!dump)
            return true;
        if (is_broken)
            continue;
        if (import->has_gap)
            remark_on_gap(dump);
        import->has_gap = false;
        dump->folder = file->folder;
        dump->is_top_level |= file->is_top_level;
        if (!add_dump(import, dump, error))
            return false;
    }
}

static void report_flaw(Import *import, const char *name, ImportFlaw flaw, const char *what) {
    g_autofree char *more = g_strdup_printf(" (%" G_GUINT64_FORMAT " in all)", flaw.count);
    if (flaw.count)
        warn(import, "%s:%" G_GUINT64_FORMAT ": %s%s", name, flaw.first_line, what,
             flaw.count > 1 ? more : "");
}

static void report_flaws(Import *import, const char *name, const ImportFlaws *flaws) {
    import->summary->cut_short += (unsigned)flaws->cut_short.count;
    report_flaw(import, name, flaws->headless,
                "the log starts inside a dump, whose rest is kept as other output");
    report_flaw(import, name, flaws->cut_short, "this dump is cut short, and is left out");
    if (!flaws->cut_short.count)
        report_flaw(import, name, flaws->cut_end,
                    "the dump is cut here, and may lack locations or resources");
    report_flaw(import, name, flaws->broken,
                import->request->force
                    ? "this line seems wrapped, cut or written over, so the IR may be wrong"
                    : "this line seems wrapped, cut or written over, so its dump is left out");
    report_flaw(import, name, flaws->stray,
                "this line of a dump is no IR, and is kept as other output; if it is the rest of a "
                "wrapped line, the IR is wrong");
}

static bool read_file(Import *import, const ImportFile *file, GError **error) {
    g_autoptr(ImportStream) stream = import_stream_open(file->path, error);
    if (!stream)
        return false;
    const char *name = import_stream_name(file->path);
    ImportSection section;
    import_section_init(&section, stream);
    ImportFlaws flaws = {0};
    unsigned dumps_before = import->summary->dumps;
    bool is_read = read_dumps(import, &section, file, &flaws, error);
    import_section_clear(&section);
    const IrDecoder *decoder = import_stream_decoder(stream);
    if (decoder->stray_count)
        warn(import,
             "%s:%" G_GUINT64_FORMAT ": this line is not valid %s. Each such byte is kept as \\XX; "
             "iconv can convert the log",
             name, decoder->first_stray_line, decoder->encoding);
    if (!is_read)
        return false;
    if (file->folder && import->summary->dumps == dumps_before && !flaws.cut_short.count) {
        flaws.cut_short = (ImportFlaw){.count = 1, .first_line = 1};
        import->has_gap = true;
    }
    report_flaws(import, name, &flaws);
    const char *problem = import_stream_problem(stream);
    return !problem || error_set(error, ERROR_FOREIGN, "%s: %s", name, problem);
}

/* A log is one run. Any other file is passed over, and counted. */
static bool read_if_log(Import *import, const ImportFile *file, bool beside_tree, unsigned *others,
                        GError **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(ImportStream) stream = import_stream_open(file->path, &failure);
    bool is_log = stream && import_log_has_heading(stream);
    if (!stream)
        warn(import, "%s", failure->message);
    else if (!is_log && import_stream_problem(stream))
        warn(import, "%s: %s", file->path, import_stream_problem(stream));
    else if (is_log && beside_tree)
        warn(import, "%s is no part of the tree of dumps, and is left out", file->path);
    else if (!is_log)
        ++*others;
    if (!is_log || beside_tree)
        return true;
    import->run_name = file->path;
    import->has_many_logs = true;
    bool is_read = read_file(import, file, error);
    end_run(import);
    return is_read;
}

static bool read_folder(Import *import, GError **error) {
    const char *top = import->request->source;
    g_autoptr(GArray) files = import_folder_files(top, error);
    unsigned others = 0;
    for (guint i = 0; files && i < files->len; i++) {
        const ImportFile *file = &g_array_index(files, ImportFile, i);
        bool has_tree = import->is_in_run;
        if (!(file->folder ? read_file(import, file, error)
                           : read_if_log(import, file, has_tree, &others, error)))
            return false;
    }
    if (others && import->recorder)
        warn(import, "%s: %u other file%s no dump", top, others, others == 1 ? " holds" : "s hold");
    return files != NULL;
}

static const char *first_error(const ImportOutput *output) {
    for (guint i = 0; i < output->diagnostics->len; i++)
        if (g_array_index(output->diagnostics, ImportDiagnostic, i).severity == WIRE_ERROR)
            return g_array_index(output->diagnostics, ImportDiagnostic, i).message;
    return NULL;
}

static const char *advice(const Import *import, bool is_folder) {
    if (is_folder && !import->summary->cut_short)
        return "Run the compiler with --mlir-print-ir-after-all --mlir-print-ir-tree-dir=FOLDER, "
               "or\n"
               "XLA with --xla_dump_to=FOLDER --xla_dump_emitter_re='.*'.";
    if (import->summary->cut_short)
        return "It has such a line, but no whole op after it.";
    return "Run the compiler with --mlir-print-ir-after-all, or Triton with MLIR_ENABLE_DUMP=1,\n"
           "and keep its stderr. A log is read as UTF-8, or as UTF-16 after a byte order mark.";
}

static bool refuse_empty(const Import *import, bool is_folder, GError **error) {
    const char *failure = first_error(&import->output);
    return error_set(error, ERROR_FOREIGN,
                     "%s holds no whole IR dump, which starts with a line such as\n"
                     "  // -----// IR Dump After CSE (cse) //----- //\n%s%s%.200s",
                     import_stream_name(import->request->source), advice(import, is_folder),
                     failure ? "\nIts first error is: " : "", failure ? failure : "");
}

static bool finish(Import *import, GError **error) {
    History *history = history_recorder_history(import->recorder);
    end_run(import);
    history_recorder_finish(import->recorder, HISTORY_UNFINISHED, 0);
    g_autoptr(Explainer) explainer = explainer_new(history);
    explainer_finish(explainer, HISTORY_FINISHED, import->has_failure ? HISTORY_UNKNOWN_STATUS : 0);
    history_recorder_finish(import->recorder,
                            import->is_unfinished ? HISTORY_UNFINISHED : HISTORY_FINISHED,
                            HISTORY_UNKNOWN_STATUS);
    import->summary->steps = history_step_count(history);
    return history_check(history, error);
}

bool import_dumps(const ImportRequest *request, ImportSummary *summary, GError **error) {
    *summary = (ImportSummary){.warnings = summary->warnings};
    Import import = {
        .request = request, .summary = summary, .run_name = import_stream_name(request->source)};
    import_output_init(&import.output);
    bool is_folder = g_file_test(request->source, G_FILE_TEST_IS_DIR);
    bool imported = is_folder
                        ? read_folder(&import, error)
                        : read_file(&import, &(ImportFile){.path = (char *)request->source}, error);
    import.is_unfinished |= !imported;
    if (import.recorder)
        imported &= finish(&import, error);
    else if (imported)
        imported = refuse_empty(&import, is_folder, error);
    import_passes_free(import.passes);
    history_recorder_free(import.recorder);
    import_output_clear(&import.output);
    return imported;
}
