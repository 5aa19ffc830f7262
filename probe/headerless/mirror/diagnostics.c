#include "probe/headerless/mirror/diagnostics.h"

#include "probe/headerless/library/channel.h"
#include "probe/headerless/library/text.h"

enum {
    DIAGNOSTIC_WORDS = 64,
    LONGEST_REASON = 2000,
    MOST_REASONS = 1 << 20, /* each leaves its text in `scratch` */
    MOST_SEARCHED_OPS = 20000000,
};

/* Zeros are an empty vector of either kind. */
typedef union {
    Diagnostic diagnostic;
    void **words[DIAGNOSTIC_WORDS];
} Scratch;

static struct {
    size_t notes_word;     /* 0 if not known */
    bool notes_have_count; /* they are a SmallVector, and no std::vector */
    size_t searched, reasons;
    Scratch scratch;
} known;

static void find_notes(void *module) {
    Scratch scratch = {.words = {0}};
    scratch.diagnostic.location = ((const Operation *)module)->location;
    scratch.diagnostic.severity = WIRE_ERROR;
    void *note = CALL(attachNote, void *, (void *, uintptr_t, uintptr_t))(&scratch, 0, 0);
    for (size_t i = sizeof(Diagnostic) / sizeof(void *); i + 1 < DIAGNOSTIC_WORDS; i++) {
        if (scratch.words[i] && *scratch.words[i] == note) {
            known.notes_have_count = scratch.words[i + 1] != scratch.words[i] + 1;
            known.notes_word =
                !known.notes_have_count || ((SmallVector *)&scratch.words[i])->count == 1 ? i : 0;
            return;
        }
    }
}

void diagnostic_learn(const Operation *module) {
    if (HAS(attachNote))
        survives(find_notes, (void *)module);
    if (!known.notes_word)
        library_lose("the notes of diagnostics");
}

bool diagnostic_fits(const Diagnostic *diagnostic, const void *context) {
    return diagnostic->severity <= WIRE_REMARK &&
           diagnostic->arguments.count <= diagnostic->arguments.capacity &&
           CALL(contextOf, void *, (const Uniqued *))(&diagnostic->location) == context;
}

typedef struct {
    Uniqued location;
    const char *message;
    const Operation *found;
    int evidence;
} Search;

/* Of the ops at a location, the one is meant that the message names, or else that a pattern is
 * working on. If that leaves several, it cannot be told. */
static void search(Search *best, const Mirror *mirror, const Operation *op) {
    known.searched++;
    if (op->location == best->location) {
        const Node *node = mirror_find(mirror, op);
        int evidence =
            1 +
            (2 * (memmem(best->message, strlen(best->message), op_name(op).data,
                         op_name(op).size) != NULL)) +
            (node && channel_control()->running_rule && node->id == channel_control()->running_op);
        if (evidence >= best->evidence)
            best->found = evidence > best->evidence ? op : NULL;
        best->evidence = MAX(best->evidence, evidence);
    }
    for (uint32_t i = 0; i < op->region_count; i++)
        for (const Link *block = op_region(op, i)->blocks.next; block != &op_region(op, i)->blocks;
             block = block->next)
            for (const Link *at = block_body(block_of_link(block))->ops.next;
                 at != &block_body(block_of_link(block))->ops; at = at->next)
                search(best, mirror, (const Operation *)at);
}

static const Node *node_at(const Mirror *mirror, Uniqued location, const char *message) {
    Search best = {location, message, NULL, 0};
    if (mirror->root->real && known.searched < MOST_SEARCHED_OPS)
        search(&best, mirror, mirror->root->real);
    return mirror_find(mirror, best.found);
}

static const Node *definition_named_by(const char *message, const Node *user) {
    static const char START[] = "operand #";
    char *rest = NULL;
    unsigned long index =
        g_str_has_prefix(message, START) ? strtoul(message + strlen(START), &rest, 10) : 0;
    if (!user || !rest || !g_str_has_prefix(rest, " does not dominate") ||
        index >= user->operand_count || !user->references[index].target)
        return NULL;
    const Node *owner = user->references[index].target->owner;
    if (!owner || !owner->is_block)
        return owner;
    return owner->previous && owner->firsts[0] ? owner->firsts[0] : owner->parent;
}

static char *message_of(const Diagnostic *diagnostic) {
    const GString *text = text_of_diagnostic(diagnostic);
    return g_strdup(text ? text->str : "a diagnostic that irstep cannot print");
}

static void put_row(GString *out, const Node *op, const char *message, IrLocation at) {
    put_numbers(out, NUMBERS(op ? op->id : 0, channel_word(message), at.file, at.line, at.column));
}

const Node *diagnostic_encode(GString *out, const Mirror *mirror, const Diagnostic *diagnostic,
                              const Operation *emitter) {
    Spelling *spelling = mirror->forms->spelling;
    g_autofree char *message = message_of(diagnostic);
    const Node *op = mirror_find(mirror, emitter);
    IrLocation at = spelling_location(spelling, diagnostic->location);
    if (!op || memcmp(&op->location, &at, sizeof at) != 0)
        op = node_at(mirror, diagnostic->location, message);
    ir_write(out, diagnostic->severity);
    put_row(out, op, message, at);

    g_autoptr(GString) rows = g_string_new("");
    uint32_t count = 0;
    void **const *notes = ((const Scratch *)diagnostic)->words + known.notes_word;
    void **end = known.notes_have_count ? notes[0] + ((const SmallVector *)notes)->count : notes[1];
    for (void **each = notes[0]; known.notes_word && each != end; each++) {
        const Diagnostic *note = *each;
        g_autofree char *text = message_of(note);
        if (g_str_has_prefix(text, "see current operation: "))
            continue;
        const Node *other = definition_named_by(message, op);
        if (!other)
            other = note->location == diagnostic->location && !strstr(text, "user")
                        ? op
                        : node_at(mirror, note->location, text);
        put_row(rows, other, text, spelling_location(spelling, note->location));
        count++;
    }
    ir_write(out, count);
    g_string_append_len(out, rows->str, (gssize)rows->len);
    return op;
}

void diagnostic_encode_error(GString *out, const Node *op, const char *message) {
    ir_write(out, WIRE_ERROR);
    put_row(out, op, message, op->location);
    ir_write(out, 0);
}

static void explain_to_scratch(void *context) {
    const FunctionRef *explain = context;
    ((void (*)(void *, Diagnostic *))explain->function)(explain->context,
                                                        &known.scratch.diagnostic);
}

uint32_t diagnostic_reason(Uniqued location, FunctionRef explain) {
    if (!known.notes_word || ++known.reasons > MOST_REASONS)
        return 0;
    Diagnostic *scratch = &known.scratch.diagnostic;
    scratch->location = location;
    scratch->severity = WIRE_REMARK;
    scratch->arguments.count = 0;
    const GString *text =
        survives(explain_to_scratch, &explain) ? text_of_diagnostic(scratch) : NULL;
    return text ? channel_term((IrSlice){text->str, MIN(text->len, LONGEST_REASON)}) : 0;
}
