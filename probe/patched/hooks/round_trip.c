/* probe/link/round_trip.h, with the library's printer and parser. */
#include "probe/link/round_trip.h"
#include "probe/patched/hooks/hooks.h"

enum { CONFIG_WORDS = 64 };

static const char *print_module(void *context, void *module, size_t *size) {
    watched = NULL;
    CAPTURE(context, NULL, NULL);
    const GString *text = text_of_file(module);
    *size = text ? text->len : 0;
    return text ? g_memdup2(text->str, text->len + 1) : NULL;
}

static void note_error(void *result, Diagnostic *diagnostic) {
    uint32_t line = 0;
    location_file(diagnostic->location, &line, &(uint32_t){0});
    const GString *message = text_of_diagnostic(diagnostic);
    if (diagnostic->severity == WIRE_ERROR)
        round_trip_note_error(result, line, message ? message->str : "");
}

static void *parse_module(void *context, const char *text, size_t size, RoundTrip *result) {
    watched = NULL;
    CAPTURE(context, note_error, result);
    /* A ParserConfig: its context, whether it verifies, and containers that are empty as zeros. */
    uintptr_t config[CONFIG_WORDS] = {(uintptr_t)context, true};
    Block *block = region_next(op_region(layout_new_module(context), 0), NULL);
    bool parses = is_true(CALL(parseSourceString, uintptr_t, (Text, Block *, void *, Text, void *))(
        text_at(text, size), block, config, text_of(""), NULL));
    return parses ? block_next(block, NULL) : NULL;
}

void backend_check_round_trip(Ring *ring, Operation *module) {
    if (HAS(parseSourceString))
        round_trip_check(ring,
                         &(RoundTripTools){print_module, parse_module, op_context(module), module});
}
