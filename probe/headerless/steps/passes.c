/* Pass managers: a frame for each pass, and a step for what a pass changes by itself. */
#include "probe/headerless/library/text.h"
#include "probe/headerless/steps/hooks.h"
#include "probe/headerless/steps/session.h"
#include "probe/link/choices.h"

static uintptr_t run_pass_manager(const Call *call) {
    g_auto(Entry) entry = session_enter(call->registers[1], false);
    if (entry.run && library_is_hooked(SYMBOL_runPass))
        entry.run->awaits_first_pass = call->registers[1];
    uintptr_t result = library_forward(call);
    entry.failed = !is_true(result);
    return result;
}

/* One with no flag prints as unknown<Class>, or as its class. */
static char *name_in(const char *pipeline) {
    static const char UNKNOWN[] = "unknown<";
    size_t length = strcspn(pipeline, "{");
    if (strncmp(pipeline, UNKNOWN, strlen(UNKNOWN)) == 0)
        return g_strndup(pipeline + strlen(UNKNOWN), length - strlen(UNKNOWN) - 1);
    return g_strndup(pipeline, length);
}

static bool is_adaptor(void *pass) {
    if (HAS(runAdaptor))
        return library_slot(pass, SYMBOL_runAdaptor) >= 0;
    const GString *text = text_of_pass(pass);
    return text && !g_str_has_prefix(text->str, "unknown<") &&
           text->str[strcspn(text->str, "({")] == '(';
}

/* False if it is to be left out. */
static bool begin_pass(Run *run, Frame *frame, void *pass) {
    CLOCK_PAUSED(channel_control());
    const GString *text = text_of_pass(pass);
    g_autofree char *name = text ? name_in(text->str) : g_strdup("a pass");
    uint32_t detail = text ? channel_word(text->str) : 0;
    frame->rule = run_rule(WIRE_STEP_PASS, name, frame->op);
    frame->pass_matches = choices_match(channel_control()->only_passes, name);
    run->last_verified = NULL;
    run_begin(run, frame, WIRE_FRAME_PASS, channel_word(name), detail);
    return !choices_omit_pass(&channel.ring, name, strlen(name));
}

/* With `is_verified`, the pass manager has just verified the op. */
static void finish_pass(Run *run, const Frame *frame, uint64_t nanoseconds, bool is_verified) {
    bool is_alone = run_steps() == frame->first_step;
    Cause cause = {.rule = frame->rule, .op = frame->op, .nanoseconds = is_alone ? nanoseconds : 0};
    mirror_suspect_wholly(run->mirror, frame->op);
    bool has_changed = run_sync(run, &cause);
    if (is_verified && !run->verdict.fault_scope)
        verdict_trust(&run->verdict, frame->op);
    else if (has_changed)
        cause.verifying = frame->op;
    if (has_changed || is_alone)
        run_send(run, &cause);
    if (is_verified)
        run_note_verified(run, frame->op, run_steps());
    run_verify_as_backstop(run);
}

static uintptr_t run_pass(const Call *call) {
    Run *run = run_watched();
    void *pass = call->registers[0];
    if (run)
        run->awaits_first_pass = NULL;
    if (!run || run->opaque || run->driver || is_adaptor(pass))
        return library_forward(call);
    bool is_nested = run->frame != &run->base;
    run_catch_up(run, is_nested ? mirror_find(run->mirror, call->registers[1]) : NULL);
    Frame frame = {.op = run->is_blind ? run->frame->op
                                       : mirror_find(run->mirror, call->registers[1])};
    if (!frame.op) {
        run->opaque++;
        uintptr_t result = library_forward(call);
        run->opaque--;
        return result;
    }
    bool is_wanted = begin_pass(run, &frame, pass);
    uint64_t start = clock_read_net(channel_clock());
    uintptr_t result = is_wanted ? library_forward(call) : true;
    if (run != run_watched() || run->frame != &frame)
        return result;
    CLOCK_PAUSED(channel_control());
    bool verifies_passes = is_true((uintptr_t)call->registers[3]);
    finish_pass(run, &frame, clock_read_net(channel_clock()) - start,
                verifies_passes && is_true(result) && run->last_verified == frame.op->real &&
                    run->last_verified_hints == run->mirror->hints);
    run_end(run, is_true(result));
    return result;
}

bool hook_passes(void) {
    if (!library_wrap(SYMBOL_runPassManager, run_pass_manager))
        return false;
    if (!library_wrap(SYMBOL_runPass, run_pass))
        library_lose("where passes begin and end");
    return true;
}
