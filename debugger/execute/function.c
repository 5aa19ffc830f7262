#include "debugger/execute/function.h"

#include "ir/analysis/symbols.h"
#include "ir/print/print.h"
#include "ir/print/text.h"

enum { MAX_CONSTANTS = 32, MAX_TERM_BYTES = 2000 };

#define KNOWN_OPS                                                                                  \
    "^(affine|arith|bufferization|builtin|cf|complex|func|index|linalg|math|memref|scf|tensor|"    \
    "tosa|ub|vector)\\."
/* mlir-runner's libraries have these, and they touch nothing but their arguments and the output. */
#define HARMLESS_EXTERNALS "^((_mlir_ciface_)?print[A-Z]\\w*|rtclock)$"

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

void function_free(void *data) {
    Function *function = data;
    g_free(function->name);
    g_free(function->obstacle);
    g_array_unref(function->types);
    g_array_unref(function->constants);
    g_free(function);
}

static char *term_text(const Ir *ir, uint32_t term) {
    GString *text = g_string_new("");
    ir_print_term(ir_terms(ir), term, MAX_TERM_BYTES, true, text, NULL);
    return g_string_free(text, FALSE);
}

static const IrOp *find_symbol(const IrOp *root, const char *name) {
    const IrOp *op = ir_op_walk(root, root);
    while (op && !g_str_equal(op->form->symbol, name))
        op = ir_op_walk_over(root, op);
    return op;
}

static void add_needed(GHashTable *needed, const Ir *ir, const IrOp *root, const IrOp *first) {
    GQueue pending = G_QUEUE_INIT;
    if (first && g_hash_table_add(needed, (void *)first))
        g_queue_push_tail(&pending, (void *)first);
    for (const IrOp *symbol; (symbol = g_queue_pop_head(&pending));) {
        for (const IrOp *op = symbol; op; op = ir_op_walk(symbol, op)) {
            for (uint32_t i = 0; i < op->form->reference_count; i++) {
                const IrOp *named = ir_symbol_look_up(ir, root, op->form->references[i]);
                while (named && ir_op_parent(named) != root)
                    named = ir_op_parent(named);
                if (named && g_hash_table_add(needed, (void *)named))
                    g_queue_push_tail(&pending, (void *)named);
            }
        }
    }
}

static bool is_needed(const IrOp *op, void *needed) {
    return g_hash_table_contains(needed, op);
}

GString *function_text(const Ir *ir, const IrOp *root, const char *const *names) {
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    for (; *names; names++)
        add_needed(needed, ir, root, find_symbol(root, *names));
    return ir_text(ir, root, true, is_needed, needed);
}

static bool is_named(const IrOp *op, const char *name) {
    return g_str_equal(op->form->name, name);
}

static bool is_function(const IrOp *op) {
    return is_named(op, "func.func") || is_named(op, "llvm.func");
}

static const IrBlock *entry_of(const IrOp *function) {
    return function->form->region_count ? function->regions[0].first : NULL;
}

static char *add_type(GArray *types, const Ir *ir, uint32_t term) {
    g_autofree char *text = term_text(ir, term);
    ValueType type;
    if (!value_type_parse(text, &type))
        return g_strdup_printf("irstep has no values of the type %s", text);
    g_array_append_val(types, type);
    return NULL;
}

/* Returns the obstacle, or NULL. */
static char *read_types(GArray *types, const Ir *ir, const IrOp *function) {
    const IrBlock *block = entry_of(function);
    char *obstacle = NULL;
    for (uint32_t i = 0; !obstacle && i < block->argument_count; i++)
        obstacle = add_type(types, ir, block->arguments[i]->type);
    while (block && !(block->last && g_str_has_suffix(block->last->form->name, ".return")))
        block = block->next;
    if (!block)
        return obstacle ? obstacle : g_strdup("it never returns");
    for (uint32_t i = 0; !obstacle && i < block->last->form->operand_count; i++)
        obstacle = add_type(types, ir, block->last->form->operand_types[i]);
    return obstacle;
}

/* A pass may specialize a private function for the callers that it sees. */
static bool is_public(const Ir *ir, const IrOp *op) {
    for (uint32_t i = 0; i < op->form->property_count; i++) {
        const IrNamedTerm *property = &op->form->properties[i];
        if (g_str_equal(ir_term_start(ir_terms(ir), property->name), "sym_visibility"))
            return g_str_equal(ir_term_start(ir_terms(ir), property->value), "\"public\"");
    }
    return true;
}

/* What a function and its callees mention: a line for each distinct op name, type and attribute. */
typedef struct {
    const Ir *ir;
    GHashTable *seen;
    GString *ops, *terms;
} Mentions;

static void mention(Mentions *mentions, uint32_t term) {
    if (!term || !g_hash_table_add(mentions->seen, GUINT_TO_POINTER(term)))
        return;
    g_autofree char *text = term_text(mentions->ir, term);
    g_string_append_printf(mentions->terms, "%s\n", text);
}

static void mention_form(Mentions *mentions, const IrForm *form) {
    if (!g_hash_table_add(mentions->seen, GUINT_TO_POINTER(form->term)))
        return;
    g_string_append_printf(mentions->ops, "%s\n", form->name);
    for (uint32_t i = 0; i < form->operand_count; i++)
        mention(mentions, form->operand_types[i]);
    for (uint32_t i = 0; i < form->result_count; i++)
        mention(mentions, form->result_types[i]);
    for (uint32_t i = 0; i < form->property_count; i++)
        mention(mentions, form->properties[i].value);
    for (uint32_t i = 0; i < form->attribute_count; i++)
        mention(mentions, form->attributes[i].value);
}

static void read_constants(Function *function, const char *terms) {
    g_autoptr(GRegex) regex = g_regex_new("^-?\\d+(?= : i)|(?<=\\(\\) -> \\()\\d+(?=\\))",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, terms, 0, &match);
         g_match_info_matches(match) && function->constants->len < MAX_CONSTANTS;
         g_match_info_next(match, NULL)) {
        g_autofree char *digits = g_match_info_fetch(match, 0);
        int64_t number = g_ascii_strtoll(digits, NULL, 10);
        g_array_append_val(function->constants, number);
    }
}

static void read_traits(Function *function, const char *ops, const char *terms) {
    static const struct {
        const char *type;
        double tolerance;
    } tolerances[] = {{"bf16", 5e-2}, {"f16", 1e-2}, {"f32", 1e-4}, {"", 1e-9}};
    for (size_t i = 0; function->tolerance == 0; i++)
        if (strstr(terms, tolerances[i].type))
            function->tolerance = tolerances[i].tolerance;
    function->is_fast_math = matches("fastmath<(?!none)", terms);
    /* maxnumf and minnumf may give either zero, and a sum may start from either. */
    function->ignores_zero_sign =
        matches("fastmath<[^>]*(fast|nsz|reassoc)|numf>", terms) ||
        matches("numf\n|vector\\.(\\w*reduction|contract)|tosa\\.(reduce|\\w*conv|matmul|avg)",
                ops);
    function->has_memory = matches("(tensor|memref)<", terms);
    function->is_straight = !function->has_memory &&
                            !matches("(?m)^(?!(arith|index|math|func)\\.|scf\\.(if|yield)$).", ops);
    function->needs_natural =
        matches("linearize_index|vector\\.(transfer|.*load|.*store|gather|scatter)|\\.pad", ops) ||
        matches("(mod|div) [s(]", terms);
    read_constants(function, terms);
}

static char *find_foreign_op(const char *ops) {
    g_auto(GStrv) names = g_strsplit(ops, "\n", -1);
    g_autoptr(GRegex) known = g_regex_new(KNOWN_OPS, G_REGEX_RAW, 0, NULL);
    for (char **name = names; *name && **name; name++)
        if (!g_regex_match(known, *name, 0, NULL))
            return g_strdup_printf("it has %s, which needs --lower", *name);
    return NULL;
}

/* Returns the obstacle, or NULL. @main is written to be run, so it may call anything. */
static char *read_body(Function *function, const Ir *ir, const IrOp *top, bool any_dialect) {
    const IrOp *root = ir_op_parent(top);
    bool is_main = g_str_equal(function->name, "main");
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) ops = g_string_new("");
    g_autoptr(GString) terms = g_string_new("");
    Mentions mentions = {ir, seen, ops, terms};
    add_needed(needed, ir, root, top);
    for (const IrOp *symbol = ir_op_walk(root, root); symbol;
         symbol = ir_op_walk_over(root, symbol)) {
        if (!g_hash_table_contains(needed, symbol))
            continue;
        if (!is_main && is_function(symbol) && !entry_of(symbol) &&
            !matches(HARMLESS_EXTERNALS, symbol->form->symbol))
            return g_strdup_printf("it calls @%s, which has no body", symbol->form->symbol);
        for (const IrOp *op = symbol; op; op = ir_op_walk(symbol, op))
            if (!is_main || !g_str_has_prefix(op->form->name, "llvm."))
                mention_form(&mentions, op->form);
    }
    if (matches("vector<[\\dx]*\\[", terms->str))
        return g_strdup("it has scalable vectors");
    read_traits(function, ops->str, terms->str);
    return any_dialect ? NULL : find_foreign_op(ops->str);
}

static char *examine(Function *function, const Ir *ir, const IrOp *root, const IrOp *op,
                     bool any_dialect) {
    if (ir_op_parent(op) != root || !is_named(root, "builtin.module"))
        return g_strdup("it is not directly inside the top module");
    if (!is_public(ir, op))
        return g_strdup("it is private, so only its callers can run it");
    function->argument_count = entry_of(op)->argument_count;
    char *obstacle = read_types(function->types, ir, op);
    return obstacle ? obstacle : read_body(function, ir, op, any_dialect);
}

GPtrArray *function_list(const Ir *ir, const IrOp *root, const char *only, bool any_dialect) {
    GPtrArray *functions = g_ptr_array_new_with_free_func(function_free);
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        if (!is_function(op) || !entry_of(op) || (only && !g_str_equal(only, op->form->symbol)))
            continue;
        Function *function = g_new(Function, 1);
        *function = (Function){.name = g_strdup(op->form->symbol),
                               .types = g_array_new(FALSE, FALSE, sizeof(ValueType)),
                               .constants = g_array_new(FALSE, FALSE, sizeof(int64_t))};
        function->obstacle = examine(function, ir, root, op, any_dialect);
        g_ptr_array_add(functions, function);
    }
    return functions;
}

const char *function_mismatch(const Function *function, const Ir *ir, const IrOp *root) {
    const IrOp *op = find_symbol(root, function->name);
    if (!op || !entry_of(op))
        return "it is gone";
    /* Of a lowered one, mlir-runner's verifier checks the call. */
    if (!is_named(op, "func.func"))
        return NULL;
    g_autoptr(GArray) types = g_array_new(FALSE, FALSE, sizeof(ValueType));
    g_autofree char *obstacle = read_types(types, ir, op);
    bool agrees = !obstacle && types->len == function->types->len &&
                  entry_of(op)->argument_count == function->argument_count;
    for (guint i = 0; agrees && i < types->len; i++) {
        const ValueType *old = function_type(function, i);
        const ValueType *now = &g_array_index(types, ValueType, i);
        agrees = value_types_agree(old, now) ||
                 (i >= function->argument_count && value_types_agree(now, old));
    }
    return agrees ? NULL : "its type has changed";
}
