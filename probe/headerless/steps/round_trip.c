#include "probe/headerless/steps/round_trip.h"

#include "probe/headerless/library/text.h"
#include "probe/link/round_trip.h"

enum { CONFIG_WORDS = 64 };

static RoundTrip *parsing; /* in the copy, while the parser runs */

static const char *print_module(void *context, void *module, size_t *size) {
    Run *run = context;
    run->is_working = run->is_in_copy = true;
    const GString *text = text_of_file(module);
    *size = text ? text->len : 0;
    return text ? g_memdup2(text->str, text->len + 1) : NULL;
}

void round_trip_hear(const Diagnostic *diagnostic) {
    if (!parsing || diagnostic->severity != WIRE_ERROR)
        return;
    /* The text has no name, so a place in it prints as loc("":LINE:COLUMN). */
    const GString *location = text_of_location(diagnostic->location);
    const char *place = location ? strstr(location->str, "\":") : NULL;
    uint32_t line = place ? (uint32_t)strtoul(place + strlen("\":"), NULL, 10) : 0;
    const GString *message = text_of_diagnostic(diagnostic);
    round_trip_note_error(parsing, line, message ? message->str : "");
}

static void *parse_module(void *context, const char *text, size_t size, RoundTrip *result) {
    Run *run = context;
    run->is_working = run->is_in_copy = true;
    parsing = result;
    void *mlir = run->mirror->forms->context;
    /* A ParserConfig: its context, whether it verifies, and containers that are empty as zeros. */
    uintptr_t config[CONFIG_WORDS] = {(uintptr_t)mlir, true};
    Block *block = region_entry(op_region(text_new_module(mlir), 0));
    bool parses =
        is_true(CALL(parseSourceString, uintptr_t, (IrSlice, Block *, void *, IrSlice, void *))(
            (IrSlice){text, size}, block, config, ir_slice(""), NULL));
    const Link *ops = &block_body(block)->ops;
    return parses && ops->next != ops ? (void *)ops->next : NULL;
}

void round_trip_check_run(Run *run) {
    const Node *root = run->mirror->root;
    if (!channel_control()->checks_round_trip || run->is_blind || run->verdict.fault_scope ||
        !root->real || ((const Operation *)root->real)->block ||
        root->form->name != channel_word("builtin.module"))
        return;
    if (HAS(parseSourceString))
        round_trip_check(&channel.ring,
                         &(RoundTripTools){print_module, parse_module, run, (void *)root->real});
}
