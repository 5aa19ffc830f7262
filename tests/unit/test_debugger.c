/* The debugger with no terminal and no view. tests/unit/sample.h lists the steps. */
#include "debugger/move.h"
#include "tests/unit/maker.h"
#include "tests/unit/sample.h"

typedef struct {
    Sample *sample;
    Compiler compiler;
    Debugger *debugger;
    int opened, moved;        /* counts of events */
    const char *interrupt_at; /* work ends when it says this */
    bool interrupted;
    const char *coming; /* the writer adds this valid step once the debugger waits */
} Fixture;

static void count_event(void *context, DebuggerEvent event, int64_t step) {
    (void)step;
    Fixture *fixture = context;
    fixture->opened += event == DEBUGGER_OPENED;
    fixture->moved += event == DEBUGGER_MOVED;
}

/* A wait asks with no text, and a scan names each step. */
static bool go_on(void *context, const char *text) {
    Fixture *fixture = context;
    if (!text && fixture->coming) {
        sample_add(fixture->sample, g_steal_pointer(&fixture->coming), WIRE_VALID);
        sample_finish(fixture->sample);
    }
    fixture->interrupted |= text && g_strcmp0(text, fixture->interrupt_at) == 0;
    return !fixture->interrupted;
}

static Fixture *open_sample(bool finished) {
    Fixture *fixture = g_new0(Fixture, 1);
    fixture->sample = sample_new();
    if (finished)
        sample_finish(fixture->sample);
    fixture->debugger = debugger_new(
        &fixture->compiler, (DebuggerObserver){fixture, -1, count_event, {go_on, fixture}});
    assert_true(debugger_open(fixture->debugger, fixture->sample->path, NULL));
    return fixture;
}

static void close_sample(Fixture *fixture) {
    debugger_free(fixture->debugger);
    compiler_clear(&fixture->compiler);
    sample_free(fixture->sample);
    g_free(fixture);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, close_sample)

static int64_t position(const Fixture *fixture) {
    return debugger_step(fixture->debugger)->number;
}

/* A negative count goes back. */
static DebuggerStop expect_move(Fixture *fixture, DebuggerMotion motion, int count, int64_t step,
                                DebuggerReason reason) {
    DebuggerStop stop;
    DebuggerMove move = {.motion = motion, .direction = count < 0 ? -1 : 1, .count = ABS(count)};
    assert_true(debugger_move(fixture->debugger, move, &stop, NULL));
    assert_int_equal(position(fixture), step);
    assert_int_equal(stop.reason, reason);
    return stop;
}

static void go_to(Fixture *fixture, int64_t step) {
    assert_true(debugger_seek(fixture->debugger, step, HISTORY_NONE));
}

static Breakpoint *set_breakpoint(Fixture *fixture, const char *condition) {
    return breakpoints_add(debugger_breakpoints(fixture->debugger),
                           condition_parse(condition, NULL));
}

static void it_opens_at_step_0_and_tells_its_observer(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(true);
    assert_int_equal(position(fixture), 0);
    assert_null(debugger_live(fixture->debugger));
    assert_int_equal(fixture->opened, 1);
    assert_int_equal(fixture->moved, 1);
    expect_move(fixture, DEBUGGER_STEP, 3, 3, DEBUGGER_ARRIVED);
    assert_int_equal(fixture->moved, 2);
}

static void a_failure_keeps_the_recording_and_the_position(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(true);
    go_to(fixture, 2);
    assert_false(debugger_open(fixture->debugger, "/no/such.irstep", NULL));
    g_autoptr(GError) error = NULL;
    assert_false(debugger_rerun(fixture->debugger, 0, &error));
    assert_string_equal(error->message, "this recording holds no command to run");
    assert_int_equal(fixture->opened, 1);
    expect_move(fixture, DEBUGGER_STEP, 1, 3, DEBUGGER_ARRIVED);
}

static void step_heeds_only_the_two_ends(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(true);
    set_breakpoint(fixture, "Mend");
    expect_move(fixture, DEBUGGER_STEP, 99, 10, DEBUGGER_AT_END);
    expect_move(fixture, DEBUGGER_STEP, -99, 0, DEBUGGER_AT_START);
}

static void auxiliary_steps_count_only_when_asked_for(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(true);
    expect_move(fixture, DEBUGGER_STEP, 5, 6, DEBUGGER_ARRIVED);
    DebuggerStop stop;
    assert_true(debugger_move(
        fixture->debugger, (DebuggerMove){DEBUGGER_STEP, -1, 1, .auxiliary = true}, &stop, NULL));
    assert_int_equal(position(fixture), 5);
}

static void next_goes_over_nested_steps_but_not_their_breakpoints(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(true);
    go_to(fixture, 6);
    expect_move(fixture, DEBUGGER_NEXT, 1, 8, DEBUGGER_ARRIVED);
    expect_move(fixture, DEBUGGER_NEXT, -1, 6, DEBUGGER_ARRIVED);
    set_breakpoint(fixture, "Inner");
    expect_move(fixture, DEBUGGER_NEXT, 1, 7, DEBUGGER_AT_BREAKPOINT);
}

static void finish_ends_a_driver_and_goes_back_to_before_it(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(true);
    expect_move(fixture, DEBUGGER_FINISH, 1, 4, DEBUGGER_ARRIVED);
    expect_move(fixture, DEBUGGER_FINISH_PASS, -1, 0, DEBUGGER_ARRIVED);
}

static void continue_passes_ir_that_heals_and_says_why_it_stops(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(true);
    expect_move(fixture, DEBUGGER_CONTINUE, 1, 8, DEBUGGER_AT_ERROR);
    DebuggerStop stop = expect_move(fixture, DEBUGGER_CONTINUE, 1, 9, DEBUGGER_AT_INVALID_IR);
    assert_int_equal(stop.healing, DEBUGGER_NEVER_HEALS);
    expect_move(fixture, DEBUGGER_CONTINUE, 1, 10, DEBUGGER_AT_END);
    expect_move(fixture, DEBUGGER_CONTINUE, -2, 8, DEBUGGER_AT_ERROR);
    expect_move(fixture, DEBUGGER_CONTINUE, -1, 0, DEBUGGER_AT_START);
}

static void a_stop_says_when_invalid_ir_heals(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(true);
    set_breakpoint(fixture, "Break");
    DebuggerStop stop = expect_move(fixture, DEBUGGER_CONTINUE, 1, 3, DEBUGGER_AT_BREAKPOINT);
    assert_int_equal(stop.healing, DEBUGGER_HEALS);
    assert_int_equal(stop.healed_at, 4);
}

static void continue_waits_to_see_whether_a_growing_recording_heals(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(false);
    go_to(fixture, 10);
    DebuggerStop stop = expect_move(fixture, DEBUGGER_CONTINUE, -1, 9, DEBUGGER_AT_INVALID_IR);
    assert_int_equal(stop.healing, DEBUGGER_MAY_HEAL);
    go_to(fixture, 8);
    fixture->coming = "Mend";
    expect_move(fixture, DEBUGGER_CONTINUE, 1, 11, DEBUGGER_AT_END);
}

static void the_first_enabled_breakpoint_is_the_reason(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(true);
    Breakpoint *first = set_breakpoint(fixture, "arith.*");
    const Breakpoint *second = set_breakpoint(fixture, "@main");
    const Breakpoint *never = set_breakpoint(fixture, "Typo");
    DebuggerStop stop = expect_move(fixture, DEBUGGER_CONTINUE, 2, 2, DEBUGGER_AT_BREAKPOINT);
    assert_ptr_equal(stop.breakpoint, first);
    first->enabled = false;
    stop = expect_move(fixture, DEBUGGER_CONTINUE, -1, 1, DEBUGGER_AT_BREAKPOINT);
    assert_ptr_equal(stop.breakpoint, second);
    assert_true(second->met);
    assert_false(never->met);
}

static void an_interrupted_move_keeps_the_way_that_it_has_come(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(true);
    fixture->interrupt_at = "step 3";
    expect_move(fixture, DEBUGGER_CONTINUE, 1, 2, DEBUGGER_INTERRUPTED);
}

static void the_coming_rewrite_is_on_the_main_ir(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(true);
    HistoryStep step;
    go_to(fixture, 4);
    assert_true(debugger_coming_rewrite(fixture->debugger, &step));
    assert_int_equal(step.number, 6);
    assert_int_equal(position(fixture), 4);
    go_to(fixture, 10);
    assert_false(debugger_coming_rewrite(fixture->debugger, &step));
}

static void a_choice_drops_the_skips_that_it_makes_meaningless(void **state) {
    (void)state;
    g_autoptr(Fixture) fixture = open_sample(true);
    Choices *choices = debugger_choices(fixture->debugger);
    assert_false(choices->pending);
    choices_skip(choices, (Skip){.attempt = 2});
    choices_skip(choices, (Skip){.attempt = 9});
    choices_skip(choices, (Skip){.attempt = 4});
    assert_true(choices->pending);
    assert_int_equal(choices->skips->len, 2);
    assert_int_equal(g_array_index(choices->skips, Skip, 1).attempt, 4);
    assert_false(choices_set_enabled(choices, "Break", true, NULL));
    assert_int_equal(choices->skips->len, 2);
    assert_true(choices_set_enabled(choices, "Break", false, NULL));
    assert_int_equal(choices->skips->len, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_opens_at_step_0_and_tells_its_observer),
        cmocka_unit_test(a_failure_keeps_the_recording_and_the_position),
        cmocka_unit_test(step_heeds_only_the_two_ends),
        cmocka_unit_test(auxiliary_steps_count_only_when_asked_for),
        cmocka_unit_test(next_goes_over_nested_steps_but_not_their_breakpoints),
        cmocka_unit_test(finish_ends_a_driver_and_goes_back_to_before_it),
        cmocka_unit_test(continue_passes_ir_that_heals_and_says_why_it_stops),
        cmocka_unit_test(a_stop_says_when_invalid_ir_heals),
        cmocka_unit_test(continue_waits_to_see_whether_a_growing_recording_heals),
        cmocka_unit_test(the_first_enabled_breakpoint_is_the_reason),
        cmocka_unit_test(an_interrupted_move_keeps_the_way_that_it_has_come),
        cmocka_unit_test(the_coming_rewrite_is_on_the_main_ir),
        cmocka_unit_test(a_choice_drops_the_skips_that_it_makes_meaningless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
