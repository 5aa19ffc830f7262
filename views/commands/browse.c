/* The commands that follow names and changes through the IR, and choose how much of it shows. */
#include "ir/print/print.h"
#include "views/commands/complete.h"
#include "views/commands/table.h"
#include "views/panes/find.h"

#include <inttypes.h>

static bool do_select(ViewContext *context, const ViewCall *call, GError **error) {
    return view_jump_to_named(context, call->rest, error);
}

/* What a word names: values from `node` on, a block, or a symbol. */
typedef struct {
    uint32_t node, count;
    char *symbol;
} Name;

static void clear_name(Name *name) {
    g_free(name->symbol);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Name, clear_name)

/* The last part of a reference such as @outer::@"inner". */
static char *leaf_symbol(const Ir *ir, uint32_t term) {
    const char *text = ir_term_start(ir_terms(ir), term);
    const char *nested = g_strrstr(text, "::@");
    text = nested ? nested + 3 : text + (*text == '@');
    size_t length = strlen(text);
    return length >= 2 && *text == '"' ? g_strndup(text + 1, length - 2) : g_strdup(text);
}

static bool name_under_cursor(const ViewTarget *target, Name *name, GError **error) {
    const ViewWord *word = target->word;
    const IrOp *op = target->op;
    if (word && word->span.kind == IR_SPAN_SYMBOL)
        name->symbol = leaf_symbol(target->ir, word->span.id);
    else if (word && word->span.kind != IR_SPAN_OP_NAME)
        *name = (Name){word->span.id, word->count, NULL};
    else if (*op->form->symbol)
        name->symbol = g_strdup(op->form->symbol);
    else if (op->form->result_count)
        *name = (Name){op->results[0].node.id, op->form->result_count, NULL};
    else
        return error_fail(error, "put the cursor on a value, a block or a symbol");
    return true;
}

/* The nearest symbol table is searched first. */
static const IrOp *find_symbol(const IrOp *from, const char *symbol) {
    for (const IrOp *table = from; table; table = ir_op_parent(table))
        for (const IrOp *op = table;
             op && (ir_op_has(table, WIRE_TRAIT_SYMBOL_TABLE) || !table->block);
             op = op == table || ir_op_has(op, WIRE_TRAIT_SYMBOL_TABLE)
                      ? ir_op_walk(table, op)
                      : ir_op_walk_over(table, op))
            if (g_str_equal(op->form->symbol, symbol))
                return op;
    return NULL;
}

/* An entry block's arguments mostly stand in the text of the op around it. */
static uint32_t defining_node(const ViewBrowser *browser, const Ir *ir, const IrValue *value) {
    const IrBlock *block = ir_block(ir, value->owner->id);
    g_autoptr(IrRows) rows = ir_rows_new();
    if (block)
        ir_print_place(ir, &browser->style, (IrPlace){.block = block, .depth = 1}, rows);
    return block && rows->rows->len == 0 ? block->region->op->node.id : value->owner->id;
}

static bool do_definition(ViewContext *context, const ViewCall *call, GError **error) {
    (void)call;
    ViewTarget target = view_browser_target(view_layout_browser(context->layout));
    g_auto(Name) name = {0};
    if (!name_under_cursor(&target, &name, error))
        return false;
    if (name.symbol) {
        const IrOp *op = find_symbol(target.op, name.symbol);
        return op ? view_jump_to(context, target.step, op->node.id, 0, error)
                  : error_fail(error, "no op defines @%s", name.symbol);
    }
    const IrValue *value = ir_value(target.ir, name.node);
    if (value && value->owner)
        return view_jump_to(context, target.step,
                            defining_node(view_layout_browser(context->layout), target.ir, value),
                            name.node, error);
    g_autofree char *text = ir_print_name(target.ir, name.node);
    return ir_block(target.ir, name.node)
               ? view_jump_to(context, target.step, name.node, name.node, error)
               : error_fail(error, "%s is not defined in this IR; 'blame' tells where it went",
                            text);
}

/* The other panes know where their lines lead. */
static bool do_open(ViewContext *context, const ViewCall *call, GError **error) {
    ViewPane *pane = context->layout->panes[context->layout->focus];
    return pane->ops->open ? view_layout_go_to(context->layout, pane->ops->open(pane), error)
                           : do_definition(context, call, error);
}

/* The node or term by which `op` uses the name, or 0. */
static uint32_t use_in(const Ir *ir, const IrOp *op, const Name *name) {
    const IrForm *form = op->form;
    for (uint32_t i = 0; !name->symbol && i < form->operand_count + form->successor_count; i++)
        if (op->refs[i] - name->node < name->count)
            return op->refs[i];
    for (uint32_t i = 0; name->symbol && i < form->reference_count; i++) {
        g_autofree char *leaf = leaf_symbol(ir, form->references[i]);
        if (g_str_equal(leaf, name->symbol))
            return form->references[i];
    }
    return 0;
}

/* Only ops that are isolated from above bound a value's uses, and only in IR that is valid. */
static const IrOp *scope_of_uses(ViewContext *context, const ViewTarget *target, const Name *name) {
    bool bounded = !name->symbol && debugger_step(context->debugger)->verdict != WIRE_INVALID;
    const IrOp *scope = target->op;
    while (scope->block &&
           (scope == target->op || !bounded || !ir_op_has(scope, WIRE_TRAIT_ISOLATED)))
        scope = ir_op_parent(scope);
    return scope;
}

static bool do_use(ViewContext *context, const ViewCall *call, GError **error) {
    ViewTarget target = view_browser_target(view_layout_browser(context->layout));
    g_auto(Name) name = {0};
    if (!name_under_cursor(&target, &name, error))
        return false;
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    int64_t before = 0; /* the users that precede the cursor */
    const IrOp *scope = scope_of_uses(context, &target, &name);
    for (const IrOp *op = scope; op; op = ir_op_walk(scope, op)) {
        before = op == target.op ? users->len : before;
        if (use_in(target.ir, op, &name))
            g_ptr_array_add(users, (void *)op);
    }
    g_autofree char *text =
        name.symbol ? g_strconcat("@", name.symbol, NULL) : ir_print_name(target.ir, name.node);
    int64_t count = users->len;
    if (count == 0)
        return error_fail(error, "%s has no use", text);
    int64_t index = call->command->variant > 0
                        ? before + call->count - !use_in(target.ir, target.op, &name)
                        : before - call->count;
    index = ((index % count) + count) % count;
    const IrOp *user = users->pdata[index];
    view_say(context->console, "%s: user %" PRId64 " of %" PRId64, text, index + 1, count);
    return view_jump_to(context, target.step, user->node.id, use_in(target.ir, user, &name), error);
}

static bool do_change(ViewContext *context, const ViewCall *call, GError **error) {
    for (int left = call->count; left > 0; left--)
        if (!view_find_row(view_layout_browser(context->layout), NULL, call->command->variant))
            return error_fail(error, context->signals->interrupted
                                         ? "interrupted"
                                         : "this step has no change or diagnostic");
    return true;
}

/* It goes round the lines that open, part and close an op's regions. */
static bool do_brace(ViewContext *context, G_GNUC_UNUSED const ViewCall *call,
                     G_GNUC_UNUSED GError **error) {
    ViewBrowser *browser = view_layout_browser(context->layout);
    view_browser_fit(browser);
    IrPlace place = view_document_place(&browser->document, browser->cursor);
    uint32_t last = place.op ? ir_place_op_end(&browser->style, place).piece : 0;
    const IrBlock *block = place.op ? place.op->block : place.block;
    ViewPosition position = {browser->cursor.node, (place.piece + 1) % (last + 1), 0};
    if (!last && block)
        position = (ViewPosition){
            block->region->op->node.id,
            (uint32_t)MAX(ir_style_region_piece(&browser->style, block->region), 0), 0};
    view_browser_remember_jump(browser);
    view_browser_place(browser, position, 0);
    return true;
}

static bool do_jump(ViewContext *context, const ViewCall *call, GError **error) {
    ViewBrowser *browser = view_layout_browser(context->layout);
    int64_t index = (int64_t)browser->jump + ((int64_t)call->command->variant * call->count);
    if (index < 0 || index >= browser->jumps->len)
        return error_fail(error, "the jump list ends here");
    if (browser->jump == browser->jumps->len) {
        view_browser_remember_jump(view_layout_browser(context->layout));
        index = (int64_t)browser->jumps->len - 1 - call->count;
    }
    browser->jump = (guint)MAX(index, 0);
    ViewJump jump = g_array_index(browser->jumps, ViewJump, browser->jump);
    int64_t step = MIN(jump.step, history_step_count(debugger_history(context->debugger)) - 1);
    if (step != debugger_step(context->debugger)->number &&
        !debugger_seek(context->debugger, step, HISTORY_NONE))
        return false;
    view_browser_place(view_layout_browser(context->layout), jump.position, jump.word);
    return true;
}

static void toggle(GHashTable *set, const IrOp *op) {
    if (!g_hash_table_remove(set, GUINT_TO_POINTER(op->node.id)))
        g_hash_table_add(set, GUINT_TO_POINTER(op->node.id));
}

/* Folds each function, or in IR that has none, each op at the top. */
static void fold_all(ViewBrowser *browser) {
    const IrOp *root = browser->document.root;
    if (g_hash_table_size(browser->style.folded)) {
        g_hash_table_remove_all(browser->style.folded);
        return;
    }
    for (const IrOp *op = ir_op_walk(root, root); op;) {
        bool descend = ir_op_has(op, WIRE_TRAIT_SYMBOL_TABLE);
        if (!descend && op->form->region_count)
            toggle(browser->style.folded, op);
        op = descend ? ir_op_walk(root, op) : ir_op_walk_over(root, op);
    }
}

static bool do_fold(ViewContext *context, const ViewCall *call, GError **error) {
    bool all = g_str_equal(call->rest, "all");
    if (*call->rest && !all)
        return view_fail_usage(call, error);
    if (context->layout->focus == VIEW_PANE_STEPS)
        return view_steps_fold(view_layout_steps(context->layout), all, error);
    ViewBrowser *browser = view_layout_browser(context->layout);
    const IrOp *op = view_browser_target(view_layout_browser(context->layout)).op;
    if (all) {
        fold_all(browser);
    } else {
        while (op->block && !ir_style_region_count(&browser->style, op))
            op = ir_op_parent(op);
        toggle(browser->style.folded, op);
    }
    view_browser_restyle(view_layout_browser(context->layout));
    return true;
}

static bool do_expand(ViewContext *context, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    g_hash_table_remove_all(view_layout_browser(context->layout)->document.display.whole);
    toggle(view_layout_browser(context->layout)->style.expanded,
           view_browser_target(view_layout_browser(context->layout)).op);
    view_browser_restyle(view_layout_browser(context->layout));
    return true;
}

// clang-format off
const ViewCommand view_browse_commands[] = {
    {"open", "", "Follow the line or name under the cursor", do_open, .flags = 0},
    {"select", "OP", "Put the cursor on an op", do_select, .flags = VIEW_NEEDS_WORDS, .complete = view_complete_op},
    {"definition", "", "Go to where this value, block or symbol is defined", do_definition, .flags = 0},
    {"use-next", "[N]", "Go to its next use", do_use, 1, .flags = VIEW_COUNTS},
    {"use-previous", "[N]", "Go to the use before", do_use, -1, .flags = VIEW_COUNTS},
    {"change-next", "[N]", "Go to the next change or diagnostic", do_change, 1, .flags = VIEW_COUNTS},
    {"change-previous", "[N]", "Go to the one before", do_change, -1, .flags = VIEW_COUNTS},
    {"brace", "", "Go to the other end of a region, or the start of this one", do_brace, .flags = 0},
    {"jump-back", "[N]", "Return to where the last jump began", do_jump, -1, .flags = VIEW_COUNTS},
    {"jump-forward", "[N]", "Make that jump again", do_jump, 1, .flags = VIEW_COUNTS},
    {"fold", "[all]", "Fold or unfold an op's regions, or a part of the step list", do_fold, .complete = view_complete_usage},
    {"expand", "", "Spell out an op's types and attributes, or shorten them", do_expand, .flags = 0},
    {0},
};
// clang-format on
