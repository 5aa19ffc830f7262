#include "probe/engine/verify/diagnostics.h"

/* A pass may emit a remark for each op. Past this many ops searched, those go unplaced. */
enum { MOST_SEARCHED_OPS = 20000000 };

void diagnostics_expect(Diagnostics *diagnostics, Operation *op) {
    diagnostics->emitter = mirror_op(diagnostics->mirror, op);
    diagnostics->emitter_location = op_location(op);
}

typedef struct {
    Diagnostics *diagnostics;
    Uniqued location;
    Text message;
    Operation *found;
    int evidence;
} EmitterSearch;

/* Rewrites give their new ops the old one's location. Of the ops at a location, the one is meant
 * that the message names, or else that fails its own verifier, or else that a pattern is working
 * on. If that leaves several, it cannot be told. */
static bool weigh_emitter(void *context, Operation *op) {
    EmitterSearch *search = (EmitterSearch *)context;
    search->diagnostics->searched++;
    if (op_location(op) != search->location)
        return true;
    const WireControl *control = search->diagnostics->mirror->control;
    const Node *node = mirror_find(search->diagnostics->mirror, op);
    int evidence = (4 * text_contains(search->message, kind_name(op_kind(op)))) +
                   (2 * (node && node->form && !node->form->is_sound)) +
                   (node && control->running_rule && node->id == control->running_op);
    if (evidence >= search->evidence) {
        search->found = evidence > search->evidence ? op : NULL;
        search->evidence = evidence;
    }
    return true;
}

static Node *search_emitter(Diagnostics *diagnostics, Operation *scope, Uniqued location,
                            Text message) {
    Position at = terms_position(diagnostics->forms->terms, location);
    EmitterSearch search = {diagnostics, location, message, NULL, -1};
    if (scope && (at.file || at.text) && diagnostics->searched <= MOST_SEARCHED_OPS)
        op_walk(scope, weigh_emitter, &search);
    return search.found ? mirror_op(diagnostics->mirror, search.found) : NULL;
}

static Node *definition_named_by(Mirror *mirror, const char *message, const Node *user) {
    unsigned index = 0;
    int end = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the index is tested
    int read = sscanf(message, "operand #%u does not dominate%n", &index, &end);
    if (read < 1 || !end || !user || !user->op || index >= op_operand_count(user->op))
        return NULL;
    ValueRef value = op_operand(user->op, index);
    Operation *op = value_op(value);
    Block *block = op ? NULL : argument_block(value);
    if (block && block_region(block))
        op = block_is_entry(block) || !block_next(block, NULL) ? block_owner(block)
                                                               : block_next(block, NULL);
    return op ? mirror_op(mirror, op) : NULL;
}

static void put_row(const Diagnostics *diagnostics, uint32_t op, Text message, Uniqued location,
                    Bytes *out) {
    Position at = terms_position(diagnostics->forms->terms, location);
    BYTES_PUT(out, op, channel_term(diagnostics->forms->channel, message), at.file, at.line,
              at.column);
}

static Text print_anew(Diagnostic *diagnostic, Bytes *text) {
    text->count = 0;
    diagnostic_print(diagnostic, text);
    bytes_append(text, NO_TEXT);
    return bytes_text(text);
}

Node *diagnostics_encode(Diagnostics *diagnostics, Diagnostic *diagnostic, Operation *scope,
                         Bytes *out) {
    Mirror *mirror = diagnostics->mirror;
    AUTO_BYTES(message);
    AUTO_BYTES(words);
    AUTO_BYTES(notes);
    print_anew(diagnostic, &message);
    Uniqued location = diagnostic_location(diagnostic);
    Node *op = diagnostics->emitter;
    diagnostics->emitter = NULL;
    if (!op || diagnostics->emitter_location != location)
        op = search_emitter(diagnostics, scope, location, bytes_text(&message));
    BYTES_PUT(out, diagnostic_severity(diagnostic));
    put_row(diagnostics, op ? mirror_id(mirror, op) : 0, bytes_text(&message), location, out);

    size_t count = 0;
    Diagnostic *note = NULL;
    for (size_t i = 0; (note = diagnostic_note(diagnostic, i)); i++) {
        Text text = print_anew(note, &words);
        /* The op itself stands above its diagnostic. */
        Text repeat = text_of("see current operation: ");
        if (text_equals(text_start(text, repeat.size), repeat))
            continue;
        Node *other = definition_named_by(mirror, message.items, op);
        if (!other && diagnostic_location(note) == location &&
            !text_contains(text, text_of("user")))
            other = op;
        if (!other)
            other = search_emitter(diagnostics, scope, diagnostic_location(note), text);
        put_row(diagnostics, other ? mirror_id(mirror, other) : 0, text, diagnostic_location(note),
                &notes);
        count++;
    }
    BYTES_PUT(out, count);
    bytes_append(out, bytes_text(&notes));
    return op;
}

void diagnostics_encode_remark(Diagnostics *diagnostics, Uniqued location, Text message,
                               Operation *scope, Bytes *out) {
    Node *op = search_emitter(diagnostics, scope, location, message);
    BYTES_PUT(out, WIRE_REMARK);
    put_row(diagnostics, op ? mirror_id(diagnostics->mirror, op) : 0, message, location, out);
    BYTES_PUT(out, 0);
    backend_hash(bytes_text(out), diagnostics->last_remark);
}

bool diagnostics_is_echo(Diagnostics *diagnostics, Text encoded) {
    uint64_t hash[2];
    backend_hash(encoded, hash);
    bool is_echo = memcmp(hash, diagnostics->last_remark, sizeof hash) == 0;
    memset(diagnostics->last_remark, 0, sizeof hash);
    return is_echo;
}

void diagnostics_encode_error(const Diagnostics *diagnostics, const Node *op, Text message,
                              Bytes *out) {
    BYTES_PUT(out, WIRE_ERROR);
    put_row(diagnostics, op->id, message, op_location(op->op), out);
    BYTES_PUT(out, 0);
}
