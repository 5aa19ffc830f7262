#include "history/import/sink.h"
#include "history/store/cursor.h"
#include "history/store/database.h"
#include "history/store/evidence.h"
#include "history/store/visits.h"
#include "tests/unit/maker.h"

#include <unistd.h>

/* A recording in a file of its own, which a maker feeds. */
typedef struct {
    char *path;
    Maker *maker;
    HistoryRecorder *recorder;
    ImportSink sink;
    uint32_t sent_terms;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state = g_new0(Fixture, 1);
    close(g_file_open_tmp("irstep-XXXXXX.irstep", &fixture->path, NULL));
    fixture->maker = maker_new(1);
    fixture->recorder = history_recorder_create(fixture->path, false, NULL);
    import_sink_init(&fixture->sink, fixture->recorder);
    IMPORT_SEND(&fixture->sink, WIRE_RULE, ir_slice(""), WIRE_STEP_PATTERN, 0, 0, 1, 0);
    IMPORT_SEND(&fixture->sink, WIRE_FRAME_BEGIN, ir_slice(""), WIRE_FRAME_RUN, 0, 0, MAKER_ROOT, 0,
                0);
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    import_sink_clear(&fixture->sink);
    history_recorder_free(fixture->recorder);
    maker_free(fixture->maker);
    unlink(fixture->path);
    g_free(fixture->path);
    g_free(fixture);
    return 0;
}

static void record_step(Fixture *fixture, int64_t undoes) {
    Maker *maker = fixture->maker;
    while (fixture->sent_terms < ir_terms_count(maker->terms))
        history_recorder_feed(fixture->recorder, WIRE_TERM,
                              ir_term(maker->terms, ++fixture->sent_terms));
    IMPORT_SEND(&fixture->sink, WIRE_STEP, ir_builder_edits(maker->builder), 1, MAKER_ROOT, 0, 0, 0,
                0, 0, WIRE_VALID, 0, 0, (uint32_t)(undoes + 1), 0, (uint32_t)ir_op_count(maker->ir),
                0);
    maker_next_step(maker);
}

static void record_random_steps(Fixture *fixture, int count) {
    while (count-- > 0) {
        maker_random_edit(fixture->maker);
        record_step(fixture, HISTORY_NONE);
    }
}

static char *digest_of(const Ir *ir) {
    assert_non_null(ir);
    g_autofree char *text = maker_describe(ir);
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
}

static int64_t count_of(History *history, const char *sql) {
    return history_scalar(history, history_query(history, sql, ""));
}

/* Long names make steps large, so that the recording has keyframes and many chunks. */
static void pad_step(Maker *maker, size_t size) {
    g_autofree char *name = g_strnfill(size, 'n');
    IrEdit edit = {.kind = WIRE_EDIT_RENAME, .node = MAKER_ROOT_BLOCK, .name = ir_slice(name)};
    maker_edit(maker, edit);
    edit.name = ir_slice("top");
    maker_edit(maker, edit);
}

static void any_order_of_seeks_gives_the_same_ir(void **state) {
    enum { STEPS = 10000, SEEKS = 600, HUGE_STEP = 7000 };
    Fixture *fixture = *state;
    GRand *random = fixture->maker->random;
    g_autoptr(GPtrArray) expected = g_ptr_array_new_with_free_func(g_free);
    for (int step = 0; step < STEPS; step++) {
        pad_step(fixture->maker, step == HUGE_STEP ? 2 << 20 : 200);
        record_random_steps(fixture, 1);
        g_ptr_array_add(expected, digest_of(fixture->maker->ir));
        if (g_rand_int_range(random, 0, 500) == 0)
            assert_true(history_recorder_commit(fixture->recorder));
    }
    assert_true(history_recorder_finish(fixture->recorder, HISTORY_FINISHED, 0));

    g_autoptr(History) history = history_open(fixture->path, NULL);
    assert_true(count_of(history, "SELECT count(*) FROM keyframes") >= 3);
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    int64_t step = HUGE_STEP;
    for (int i = 0; i < SEEKS; i++) {
        static const int reaches[] = {2, 2, 50, 1000, STEPS};
        int reach = reaches[g_rand_int_range(random, 0, G_N_ELEMENTS(reaches))];
        step = (step + STEPS + g_rand_int_range(random, -reach, reach + 1)) % STEPS;
        if (i % 50 == 0)
            step = count_of(history, "SELECT step FROM keyframes ORDER BY step LIMIT 1 OFFSET 1") +
                   (i / 50 % 3) - 1;
        if (i % 70 == 1)
            step = HUGE_STEP + 1;
        g_autofree char *found = digest_of(history_seek(cursor, step));
        assert_string_equal(found, expected->pdata[step]);
    }
    assert_int_equal(ir_op_count(history_seek(cursor, HISTORY_NONE)), 0);
}

typedef struct {
    GString *bytes;
    IrEditBase base;
    bool stops;
} Copy;

static bool copy_edit(void *context, int64_t step, const IrEdit *edit) {
    (void)step;
    Copy *copy = context;
    ir_edit_write(copy->bytes, &copy->base, edit);
    return !copy->stops;
}

static void any_order_of_scans_gives_the_edits_that_were_sent(void **state) {
    enum { STEPS = 2000, SCANS = 3000 };
    Fixture *fixture = *state;
    GRand *random = fixture->maker->random;
    g_autoptr(GPtrArray) sent = g_ptr_array_new_with_free_func(ir_bytes_unref);
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < 3; i++)
            maker_random_edit(fixture->maker);
        IrSlice edits = ir_builder_edits(fixture->maker->builder);
        g_ptr_array_add(sent, g_bytes_new(edits.data, edits.size));
        record_step(fixture, HISTORY_NONE);
        if (g_rand_int_range(random, 0, 10) == 0)
            assert_true(history_recorder_commit(fixture->recorder));
    }
    assert_true(history_recorder_finish(fixture->recorder, HISTORY_FINISHED, 0));
    g_autoptr(History) history = history_open(fixture->path, NULL);
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    for (int i = 0, step = 0; i < SCANS; i++) {
        step = (step + STEPS + g_rand_int_range(random, -2, 4)) % STEPS;
        g_autoptr(GString) bytes = g_string_new("");
        Copy copy = {.bytes = bytes, .stops = g_rand_int_range(random, 0, 5) == 0};
        assert_true(history_scan_edits(cursor, step, step, copy_edit, &copy));
        IrSlice expected = ir_bytes_slice(sent->pdata[step]);
        assert_true(copy.stops ? bytes->len <= expected.size : bytes->len == expected.size);
        assert_memory_equal(bytes->str, expected.data, bytes->len);
    }
}

static void describe_visit(GString *out, const HistoryVisit *visit) {
    g_string_append_printf(out, "%d %u %d %d %u\n", (int)visit->after_step, visit->op,
                           (int)visit->parent, visit->exhausted, visit->trial);
}

/* The distances include those whose characters SQLite cannot read back. */
static void send_visits(Fixture *fixture, int64_t step, uint32_t *op, GArray *sent) {
    static const uint32_t distances[] = {0,      2,      2,      60,      0x6bef,
                                         0x6bf0, 0x7fee, 0x7fef, 0x87fef, 1 << 30};
    GRand *random = fixture->maker->random;
    for (int left = g_rand_int_range(random, -2, step % 100 ? 6 : 900); left > 0; left--) {
        uint32_t distance =
            distances[g_rand_int_range(random, 0, step % 2 ? G_N_ELEMENTS(distances) : 4)];
        *op += g_rand_boolean(random) ? distance : 0U - distance;
        HistoryVisit visit = {.after_step = step,
                              .op = *op,
                              .parent = step % 7 ? HISTORY_NONE : step,
                              .exhausted = g_rand_boolean(random),
                              .trial = g_rand_boolean(random)};
        g_array_append_val(sent, visit);
        IMPORT_SEND(&fixture->sink, WIRE_VISIT, ((IrSlice){"\1\0\0", 3 * (size_t)visit.trial}),
                    visit.op, (uint32_t)(visit.parent + 1), visit.exhausted, visit.trial);
    }
}

static char *visits_in_sql(const char *path) {
    sqlite3 *db;
    sqlite3_stmt *row;
    GString *text = g_string_new("");
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    sqlite3_prepare_v2(db, "SELECT after_step, op, parent, exhausted, trial, rowid FROM visit_rows",
                       -1, &row, NULL);
    for (int count = 1; sqlite3_step(row) == SQLITE_ROW; count++) {
        describe_visit(text, &(HistoryVisit){.after_step = history_column_step(row, 0),
                                             .op = history_column_u32(row, 1),
                                             .parent = history_column_step(row, 2),
                                             .exhausted = history_column_u32(row, 3),
                                             .trial = history_column_u32(row, 4)});
        assert_int_equal(sqlite3_column_int(row, 5), count);
    }
    sqlite3_finalize(row);
    sqlite3_close(db);
    return g_string_free(text, FALSE);
}

static char *describe_visits(const GArray *visits, int64_t first, int64_t last) {
    GString *text = g_string_new("");
    for (guint i = 0; i < visits->len; i++) {
        const HistoryVisit *visit = &g_array_index(visits, HistoryVisit, i);
        if (visit->after_step >= first && visit->after_step <= last)
            describe_visit(text, visit);
    }
    return g_string_free(text, FALSE);
}

static void visits_read_back_in_irstep_and_in_plain_sql(void **state) {
    enum { STEPS = 500 };
    Fixture *fixture = *state;
    g_autoptr(GArray) sent = g_array_new(FALSE, FALSE, sizeof(HistoryVisit));
    uint32_t op = 1U << 31;
    for (int64_t step = 0; step < STEPS; step++) {
        record_random_steps(fixture, 1);
        send_visits(fixture, step, &op, sent);
        if (step % 37 == 0)
            assert_true(history_recorder_commit(fixture->recorder));
    }
    assert_true(history_recorder_finish(fixture->recorder, HISTORY_FINISHED, 0));
    g_autofree char *all = describe_visits(sent, 0, STEPS);
    g_autofree char *queried = visits_in_sql(fixture->path);
    assert_string_equal(queried, all);

    g_autoptr(History) history = history_open(fixture->path, NULL);
    assert_true(count_of(history, "SELECT count(*) FROM visit_runs") < sent->len / 4);
    for (int64_t first = 0; first < STEPS; first++) {
        g_autoptr(GArray) visits = history_visits(history, first, first + (first % 3), 0);
        g_autofree char *found = describe_visits(visits, HISTORY_NONE, STEPS);
        g_autofree char *expected = describe_visits(sent, first, first + (first % 3));
        assert_string_equal(found, expected);
    }
}

static bool count_down(void *left, G_GNUC_UNUSED const char *text) {
    return (*(int64_t *)left)-- > 0;
}

static bool note_step(void *context, int64_t step, const IrEdit *edit) {
    (void)edit;
    *(int64_t *)context = step;
    return true;
}

static void a_cursor_goes_on_after_its_pulse_has_stopped_it(void **state) {
    enum { STEPS = 100 };
    Fixture *fixture = *state;
    for (int step = 0; step < STEPS; step++) {
        pad_step(fixture->maker, 1);
        record_random_steps(fixture, 1);
    }
    assert_true(history_recorder_finish(fixture->recorder, HISTORY_FINISHED, 0));
    g_autoptr(History) history = history_open(fixture->path, NULL);
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    int64_t scanned = HISTORY_NONE;
    int64_t left = 1;
    history_cursor_set_progress(cursor, (Progress){count_down, &left});
    assert_null(history_seek(cursor, STEPS - 1));
    left = 1;
    assert_false(history_scan_edits(cursor, 0, STEPS - 1, note_step, &scanned));
    assert_in_range(scanned, 0, STEPS / 2);
    assert_null(history_failure(history));

    history_cursor_set_progress(cursor, (Progress){0});
    g_autofree char *found = digest_of(history_seek(cursor, STEPS - 1));
    g_autofree char *expected = digest_of(fixture->maker->ir);
    assert_string_equal(found, expected);
}

static void a_reader_sees_each_commit_and_no_more(void **state) {
    Fixture *fixture = *state;
    g_autoptr(History) reader = history_open(fixture->path, NULL);
    g_autoptr(HistoryCursor) cursor = history_cursor_new(reader);
    for (int64_t steps = 0; steps < 50; steps += 10) {
        record_random_steps(fixture, 10);
        history_refresh(reader);
        assert_int_equal(history_step_count(reader), steps);
        history_recorder_commit(fixture->recorder);
        assert_true(history_refresh(reader));
        assert_int_equal(history_state(reader), HISTORY_GROWING);
        g_autofree char *expected = digest_of(fixture->maker->ir);
        g_autofree char *found = digest_of(history_seek(cursor, steps + 9));
        assert_string_equal(found, expected);
    }
    record_random_steps(fixture, 10);
    g_clear_pointer(&fixture->recorder, history_recorder_free);
    assert_true(history_refresh(reader));
    assert_int_equal(history_state(reader), HISTORY_UNFINISHED);
    assert_int_equal(history_step_count(reader), 50);
}

static void a_growing_recording_is_not_replaced(void **state) {
    Fixture *fixture = *state;
    g_autoptr(GError) error = NULL;
    assert_null(history_recorder_create(fixture->path, false, &error));
    assert_non_null(strstr(error->message, "another irstep is recording"));
}

static void a_rollback_marks_the_steps_that_it_undoes(void **state) {
    Fixture *fixture = *state;
    record_random_steps(fixture, 3);
    record_step(fixture, 1);
    history_recorder_commit(fixture->recorder);
    for (int64_t number = 0; number < 4; number++) {
        HistoryStep step;
        bool undone = number == 1 || number == 2;
        assert_true(history_step(history_recorder_history(fixture->recorder), number, &step));
        assert_int_equal(step.result, undone ? HISTORY_ROLLED_BACK : HISTORY_APPLIED);
        assert_int_equal(step.undone_by, undone ? 3 : HISTORY_NONE);
        assert_int_equal(step.rule.rolled_back, 2);
    }
}

static void a_fault_holds_until_it_heals(void **state) {
    Fixture *fixture = *state;
    uint32_t message = maker_term(fixture->maker, "broken");
    record_random_steps(fixture, 1);
    for (int i = 0; i < 2; i++) {
        IMPORT_SEND(&fixture->sink, WIRE_FAULTS, ir_slice(""), 1, WIRE_ERROR, MAKER_ROOT, message,
                    0, 0, 0, 0);
        record_random_steps(fixture, 1);
    }
    IMPORT_SEND(&fixture->sink, WIRE_FAULTS, ir_slice(""), 0);
    record_random_steps(fixture, 1);
    history_recorder_commit(fixture->recorder);
    History *history = history_recorder_history(fixture->recorder);
    for (int64_t step = 0; step < 4; step++) {
        g_autoptr(GArray) found = history_diagnostics(history, step, step);
        assert_int_equal(found->len, step == 1 || step == 2);
    }
    assert_int_equal(count_of(history, "SELECT count(*) FROM diagnostics"), 1);
}

static void a_large_term_is_read_only_when_printed(void **state) {
    Fixture *fixture = *state;
    g_autofree char *constant = g_strnfill(1 << 20, '7');
    uint32_t term = maker_term(fixture->maker, constant);
    record_random_steps(fixture, 1);
    history_recorder_finish(fixture->recorder, HISTORY_FINISHED, 0);
    g_autoptr(History) history = history_open(fixture->path, NULL);
    IrTerms *terms = history_terms(history);
    assert_int_equal(ir_term_size(terms, term), 1 << 20);
    assert_true(strlen(ir_term_start(terms, term)) < 1000);
    assert_string_equal(ir_term(terms, term).data, constant);
}

static void a_bad_edit_stops_the_recorder_at_its_last_commit(void **state) {
    Fixture *fixture = *state;
    record_random_steps(fixture, 5);
    history_recorder_commit(fixture->recorder);
    IMPORT_SEND(&fixture->sink, WIRE_STEP, ir_slice("\x63"), 1, MAKER_ROOT, 0, 0, 0, 0, 0,
                WIRE_VALID, 0, 0, 0, 0, 0, 0);
    assert_false(history_recorder_finish(fixture->recorder, HISTORY_FINISHED, 0));
    g_clear_pointer(&fixture->recorder, history_recorder_free);
    g_autoptr(History) history = history_open(fixture->path, NULL);
    assert_int_equal(history_state(history), HISTORY_UNFINISHED);
    assert_int_equal(history_step_count(history), 5);
}

#define WITH_RECORDING(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_RECORDING(any_order_of_seeks_gives_the_same_ir),
        WITH_RECORDING(any_order_of_scans_gives_the_edits_that_were_sent),
        WITH_RECORDING(visits_read_back_in_irstep_and_in_plain_sql),
        WITH_RECORDING(a_cursor_goes_on_after_its_pulse_has_stopped_it),
        WITH_RECORDING(a_reader_sees_each_commit_and_no_more),
        WITH_RECORDING(a_growing_recording_is_not_replaced),
        WITH_RECORDING(a_rollback_marks_the_steps_that_it_undoes),
        WITH_RECORDING(a_fault_holds_until_it_heals),
        WITH_RECORDING(a_large_term_is_read_only_when_printed),
        WITH_RECORDING(a_bad_edit_stops_the_recorder_at_its_last_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
