#include "probe/engine/steps/input.h"

#include "probe/engine/verify/hash.h"

/* The rest of a longer line is a constant, which the recording has as a term. */
enum { LONGEST_SOURCE_LINE = 4096 };

PER_THREAD Parse *parsing;

static void send_source(void *context) {
    Parse *parse = (Parse *)context;
    Channel *channel = &locked_session->channel;
    parse->text = source_text(parse->sources, &parse->name);
    uint32_t name = channel_term(channel, parse->name);
    uint64_t hash[2];
    backend_hash(parse->text, hash);
    if (!map_add(&locked_session->sent_sources, key_of(hash[0], name)))
        return;
    AUTO_BYTES(kept);
    Text rest = parse->text;
    for (size_t at = 0; at + LONGEST_SOURCE_LINE < rest.size;) {
        const char *end = (const char *)memrchr(rest.data + at, '\n', LONGEST_SOURCE_LINE + 1);
        if (end) {
            at = (size_t)(end + 1 - rest.data);
            continue;
        }
        bytes_append(&kept, text_start(rest, at + LONGEST_SOURCE_LINE));
        end = (const char *)memchr(rest.data + at, '\n', rest.size - at);
        rest = end ? text_at(end, rest.size - (size_t)(end - rest.data)) : NO_TEXT;
        at = 0;
    }
    if (kept.count)
        bytes_append(&kept, rest);
    CHANNEL_SEND(channel, WIRE_SOURCE, kept.count ? bytes_text(&kept) : rest, name);
}

/* Only at its end has the parser given each value its location. */
static void keep_names(void *context) {
    const Parse *parse = (const Parse *)context;
    SourceNames *names = &parse->lock.state->source_names;
    map_reserve(&names->places, names->places.count + parse->definitions.count);
    LIST_EACH (each, parse->definitions) {
        if (each_index + READ_AHEAD_ITEMS < parse->definitions.count) {
            Definition later = parse->definitions.items[each_index + READ_AHEAD_ITEMS];
            read_ahead(later.identity, 1);
            read_ahead(later.start, 1);
            read_ahead(&names->places.entries[map_home(&names->places, (uintptr_t)later.identity)],
                       1);
        }
        Uniqued location = NULL;
        if (each.start && *each.start == '%')
            location = value_op(each.identity) ? op_location(value_op(each.identity))
                                               : argument_location(each.identity);
        source_names_add(names, each.identity, location, each.start);
    }
}

void input_hear_diagnostic(Diagnostic *diagnostic) {
    if (!parsing || !locked_session)
        return;
    Diagnostics unplaced = {};
    unplaced.forms = &parsing->lock.state->forms;
    Bytes encoded = {};
    diagnostics_encode(&unplaced, diagnostic, NULL, &encoded);
    LIST_ADD(parsing->diagnostics, encoded);
}

/* An input that does not parse is a run with no IR. */
static void send_parser_diagnostics(const Parse *parse, bool has_failed) {
    Channel *channel = &locked_session->channel;
    bool is_run = has_failed && parse->lock.is_outermost;
    if (is_run) {
        session_end_run();
        CHANNEL_SEND(channel, WIRE_FRAME_BEGIN, NO_TEXT, WIRE_FRAME_RUN,
                     channel_term(channel, parse->name), 0, 0, 0, 0);
    }
    LIST_EACH (encoded, parse->diagnostics)
        channel_send(channel, WIRE_DIAGNOSTIC, NULL, 0, bytes_text(&encoded));
    if (is_run)
        CHANNEL_SEND(channel, WIRE_FRAME_END, NO_TEXT, WIRE_OUTCOME_FAILURE);
}

static void end_parse(Parse *parse) {
    parsing = parse->outer;
    watched = parse->interrupted;
    LIST_EACH (encoded, parse->diagnostics)
        bytes_free(&encoded);
    LIST_FREE(parse->diagnostics);
    LIST_FREE(parse->definitions);
    session_unlock(&parse->lock);
}

bool input_parse(void *context, const void *sources, Block *block, Work work) {
    __attribute__((cleanup(end_parse))) Parse parse = {
        parsing, watched, session_lock(context), sources, NO_TEXT, NO_TEXT, {}, {}, false};
    parsing = NULL;
    if (!parse.lock.state)
        return work_do(work);
    guard_survives(send_source, &parse);
    Operation *last = block_previous(block, NULL);
    Run *run = run_hearing_lists();
    parsing = &parse;
    watched = NULL;
    bool has_parsed = work_do(work);
    if (has_parsed) {
        guard_survives(keep_names, &parse);
        parse.lock.state->source_names.last_parsed = block_previous(block, NULL);
    }
    if (has_parsed && run)
        mirror_splice(&run->mirror, block, block_next(block, last), NULL, block);
    if (!parse.was_recorded && locked_session)
        send_parser_diagnostics(&parse, !has_parsed);
    return has_parsed;
}

void input_hear_verdict(Operation *op, bool is_recursive, bool is_valid) {
    Parse *parse = parsing;
    if (watched || capturing || being_verified || op_parent(op) ||
        (parse && !parse->lock.is_outermost))
        return;
    if (is_valid) {
        if (parse && is_recursive)
            verified_hash = hash_ir(without_parser_module(op));
        return;
    }
    /* Printing an op verifies it too, and a front end may print one that it is still building. */
    if (!op_has(op, WIRE_TRAIT_SYMBOL_TABLE))
        return;
    if (!parse) {
        session_note_invalid(op);
    } else if (!parse->was_recorded) {
        parse->was_recorded = true;
        guard_survives(keep_names, parse);
        session_record_rejected(parse->lock.state, without_parser_module(op));
    }
}
