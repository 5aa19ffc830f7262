/* The parser and the verifier. */
#include "probe/patched/hooks/hooks.h"

enum { CONFIG_WORDS = 64, BUFFER_NAME_SLOT = 2 };

/* A MemoryBuffer. A SourceMgr starts with a std::vector, whose items each start with one. */
typedef struct {
    void *const *table;
    const char *start, *end;
} Buffer;

Text source_text(const void *sources, Text *name) {
    const Buffer *main = **(const Buffer *const *const *)sources;
    if (main->end < main->start || *main->end)
        guard_crash();
    *name = ((Text (*)(const Buffer *))main->table[BUFFER_NAME_SLOT])(main);
    return text_at(main->start, (size_t)(main->end - main->start));
}

/* A ParserConfig starts with its context. */
static void parse_file(Call *call) {
    void *context = *(void **)call->registers[2];
    if (!layout.is_distrusted && !layout_is_trusted())
        layout_approach(layout_new_module(context));
    if (capturing || !layout_is_trusted())
        library_forward(call);
    else
        input_parse(context, call->registers[0], call->registers[1], forwarding(call));
}

/* The function is private to the parser, so a compiler may have changed how it is called. */
static void define_value(Call *call) {
    const struct {
        const char *start;
        Text name;
        uint32_t index; /* in its group */
    } *operand = MACHINE_LARGE_ARGUMENT(call, 1);
    if (parsing && (size_t)(operand->start - parsing->text.data) < parsing->text.size &&
        operand->name.data == operand->start && *operand->start == '%' && !operand->index)
        LIST_ADD(parsing->definitions,
                 ((Definition){call->registers[1 + MACHINE_LARGE_REGISTERS], operand->start}));
    library_forward(call);
}

static void verify(Call *call) {
    Operation *op = call->registers[0];
    bool is_recursive = is_true((uintptr_t)call->registers[1]);
    /* The printer verifies first, if the linker has dropped the way to tell it not to. */
    if ((call->result = text_is_printing()))
        return;
    bool is_valid = session_verify(op, is_recursive, forwarding(call));
    if (is_recursive && (layout_is_trusted() || (!locked_session && layout_approach(op) == op)))
        input_hear_verdict(op, is_recursive, is_valid);
}

Operation *module_parse(void *context, Text text) {
    /* A ParserConfig: its context, whether it verifies, and containers that are empty as zeros. */
    uintptr_t config[CONFIG_WORDS] = {(uintptr_t)context, true};
    Block *block = region_next(op_region(layout_new_module(context), 0), NULL);
    bool parses = is_true(CALL(parseSourceString, uintptr_t, (Text, Block *, void *, Text, void *))(
        text, block, config, text_of(""), NULL));
    return parses ? block_next(block, NULL) : NULL;
}

void hook_input(void) {
    library.abilities.can_parse = HAS(parseSourceString);
    library_wrap(SYMBOL_verify, verify);
    if (library_wrap(SYMBOL_parseAsmSourceFile, parse_file))
        library_wrap(SYMBOL_defineValue, define_value);
}
