#include "probe/patched/print/text.h"

enum {
    OBJECT_WORDS = 64, /* more than a stream, printing flags or a printer's state take */
    TABLE_WORDS = 32,
    LONGEST_LOCATION = 1 << 16,
};

/* A raw_fd_ostream with no file, no buffer and a table of its own, which appends to `text`. */
static struct {
    void *object[OBJECT_WORDS];
    void *table[TABLE_WORDS];
    GString *text;
    size_t limit; /* 0 while nothing is printed */
    bool marks_weights;
} stream;

static void append(void *self G_GNUC_UNUSED, const char *bytes, size_t size) {
    g_string_append_len(stream.text, bytes, (gssize)size);
    if (stream.text->len > stream.limit)
        guard_crash();
}

/* A printer asks this to see whether an attribute has printed anything. */
static uint64_t tell(void *self G_GNUC_UNUSED) {
    return stream.text->len;
}

void text_open(void) {
    void *make = library.addresses[HAS(makeStream) ? SYMBOL_makeStream : SYMBOL_makeBaseStream];
    if (!make)
        return;
    ((void (*)(void *, int, bool, bool, int))make)((void *)stream.object, -1, false, true, 0);
    int slot = library_slot(stream.object[0], SYMBOL_writeToStream);
    if (slot < 0 || (HAS(tellOfStream) && ((void **)stream.object[0])[slot + 1] !=
                                              library.addresses[SYMBOL_tellOfStream]))
        return;
    memcpy((void *)stream.table, (void *)((void **)stream.object[0] - TABLE_HEADER),
           sizeof stream.table);
    stream.table[TABLE_HEADER + slot] = (void *)append;
    stream.table[TABLE_HEADER + slot + 1] = (void *)tell;
    stream.object[0] = (void *)(stream.table + TABLE_HEADER);
    stream.text = g_string_new("");
}

bool text_can_print_ir(const char **lacking) {
    const Symbol needed[] = {SYMBOL_makeFlags,       SYMBOL_useLocalScope, SYMBOL_printGenerically,
                             SYMBOL_makeState,       SYMBOL_destroyState,  SYMBOL_printOp,
                             SYMBOL_printAttribute,  SYMBOL_contextOf,     SYMBOL_stringOf,
                             SYMBOL_unknownLocation, SYMBOL_makeModule,    SYMBOL_propertiesOf,
                             SYMBOL_verify};
    *lacking = stream.text ? NULL : "llvm::raw_fd_ostream";
    for (size_t i = 0; !*lacking && i < G_N_ELEMENTS(needed); i++)
        *lacking = library.addresses[needed[i]] ? NULL : library_name_of(needed[i]);
    return !*lacking;
}

static const GString *capture(void (*print)(void *), const void *subject, size_t limit) {
    if (!stream.text)
        return NULL;
    g_string_truncate(stream.text, 0);
    stream.limit = limit;
    bool is_printed = guard_survives(print, (void *)subject) || stream.text->len > limit;
    stream.limit = 0;
    stream.marks_weights = false;
    return is_printed ? stream.text : NULL;
}

typedef struct {
    void *method;
    const void *object;
} Method;

/* These take further options, for which zeros are the defaults. */
static void print_object(void *context) {
    const Method *print = context;
    ((void (*)(const void *, void *, uintptr_t, uintptr_t))print->method)(
        print->object, (void *)stream.object, 0, 0);
}

const GString *text_by(Symbol method, const void *object) {
    Method print = {library.addresses[method], object};
    return print.method ? capture(print_object, &print, G_MAXSIZE) : NULL;
}

typedef struct {
    Operation *op, *scope;
    enum { WITHOUT_REGIONS, GENERIC_FILE, USERS_FILE } manner;
} Printing;

static void set_flag(void *flags, Symbol setter, uintptr_t value) {
    if (library.addresses[setter])
        ((void (*)(void *, uintptr_t, bool))library.addresses[setter])(flags, value, false);
}

/* Those of the user's command line are on. They share a word, which setting one of them shows. */
static void clear_switches(uintptr_t flags[OBJECT_WORDS], bool keeps_form) {
    uintptr_t probe[OBJECT_WORDS] = {0};
    set_flag(probe, SYMBOL_printGenerically, true);
    for (size_t i = 0; i < OBJECT_WORDS; i++)
        flags[i] = probe[i] ? flags[i] & (keeps_form ? probe[i] : 0) : flags[i];
}

/* The user's options may ask for a form with no quotes, in which a file cannot be found. */
static void print_location(void *location) {
    if (!HAS(makeContextState) || !HAS(printAttributeBy)) {
        print_object(&(Method){library.addresses[SYMBOL_printAttribute], location});
        return;
    }
    uintptr_t flags[OBJECT_WORDS] = {0};
    uintptr_t state[OBJECT_WORDS];
    CALL(makeFlags, void, (void *))(flags);
    clear_switches(flags, false);
    CALL(makeContextState, void, (void *, void *, void *, void *, void *))(
        state, CALL(contextOf, void *, (void *))(location), flags, NULL, NULL);
    CALL(printAttributeBy, void, (void *, void *, void *, bool))(location, (void *)stream.object,
                                                                 state, false);
    CALL(destroyState, void, (void *))(state);
}

const GString *text_of_location(Uniqued location) {
    return capture(print_location, (const void *)&location, LONGEST_LOCATION);
}

static void print_op(void *context) {
    const Printing *printing = context;
    uintptr_t flags[OBJECT_WORDS] = {0};
    uintptr_t state[OBJECT_WORDS];
    stream.marks_weights = printing->manner != USERS_FILE;
    CALL(makeFlags, void, (void *))(flags);
    clear_switches(flags, printing->manner == USERS_FILE);
    set_flag(flags, SYMBOL_assumeVerified, true);
    set_flag(flags, SYMBOL_elideResources, INT64_MAX);
    set_flag(flags, SYMBOL_elideElements, INT64_MAX);
    if (printing->manner != USERS_FILE)
        set_flag(flags,
                 printing->manner == GENERIC_FILE ? SYMBOL_printGenerically : SYMBOL_useLocalScope,
                 true);
    set_flag(flags, SYMBOL_skipRegions, printing->manner == WITHOUT_REGIONS);
    CALL(makeState, void, (void *, Operation *, void *, void *, void *))(state, printing->scope,
                                                                         flags, NULL, NULL);
    CALL(printOp, void, (Operation *, void *, void *))(printing->op, (void *)stream.object, state);
    CALL(destroyState, void, (void *))(state);
}

static const GString *print_with(Printing printing, Operation *module, ValueRef *values,
                                 size_t count) {
    Block *block = region_next(op_region(module, 0), NULL);
    block_body(block)->arguments = values;
    block_body(block)->arguments_end = count ? values + count : values;
    const GString *text = capture(print_op, &printing, G_MAXSIZE);
    block_body(block)->arguments = block_body(block)->arguments_end = NULL;
    return text;
}

const GString *text_of_module(Operation *module, Uniqued type, Uniqued attributes) {
    Argument argument = {{NULL, (uintptr_t)type | VALUE_ARGUMENT},
                         region_next(op_region(module, 0), NULL),
                         0,
                         module->location};
    Uniqued none = module->attributes;
    module->attributes = attributes ? attributes : none;
    const GString *text = print_with((Printing){module, module, GENERIC_FILE}, module,
                                     &(ValueRef){&argument}, type != NULL);
    module->attributes = none;
    return text;
}

const GString *text_of_op(Operation *op, Operation *module, const ValueList *values) {
    return print_with((Printing){op, module, WITHOUT_REGIONS}, module, values->items,
                      values->count);
}

void module_print(Operation *module, Bytes *out) {
    const GString *text = capture(print_op, &(Printing){module, module, USERS_FILE}, G_MAXSIZE);
    bytes_append(out, text ? text_at(text->str, text->len) : NO_TEXT);
}

bool text_is_printing(void) {
    return locked_session && stream.limit != 0;
}

bool text_marks_weights(void) {
    return locked_session && stream.marks_weights;
}

Text text_so_far(void) {
    return stream.text ? text_at(stream.text->str, stream.text->len) : text_of("");
}

const char *text_after_string(const char *quote) {
    const char *at = quote + 1;
    while (*at && *at != '"')
        at += 1 + (*at == '\\' && at[1]);
    return at + (*at != 0);
}
