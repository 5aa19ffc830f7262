#include "probe/engine/steps/run.h"

enum {
    /* A rewrite ends after this many events once its blocks are whole, and after that many anyway.
     */
    MOST_EVENTS_OF_WHOLE_REWRITE = 64,
    MOST_EVENTS_OF_REWRITE = 1024,
    MOST_DEAD_OPERANDS = 16,
    MOST_DETACHED_OPS = 8,
    /* A constant that has just been made may have taken over very many uses. */
    MOST_FOLLOWED_USERS = 256,
};

bool rewrites_listen(const Run *run) {
    return !run->driver && !run->opaque && !run->verifying && !run->is_working &&
           run->frame->pass_rule && run->frame->pass_matches;
}

static void send_rewrite(Run *run, Node *subject, const char *action, bool may_postpone) {
    CLOCK_PAUSED(run->control);
    Mirror *mirror = &run->mirror;
    Frame *frame = run->frame;
    mirror->postpones_uses = may_postpone;
    mirror->infers_replacements = true;
    mirror->lacks_operands = false;
    Cause cause = cause_of(0, subject ? subject : frame->op);
    cause.is_rewrite = true;
    if (run_sync(run, &cause)) {
        if (!cause.op->born)
            cause.op = frame->op;
        if (!cause.symbol)
            cause.symbol = symbol_around(cause.op);
        cause.rule = rules_with_action(run->rules, frame->pass_rule, true, action, cause.op->kind);
        frame->has_rewrites = true;
        run_send(run, &cause);
    }
    mirror->postpones_uses = mirror->infers_replacements = false;
    run_expect_changes(run);
}

static void suspect_real_users(Mirror *mirror, ValueRef value) {
    unsigned left = MOST_FOLLOWED_USERS;
    for (UseRef use = value_first_use(value); use && left; use = use_next(use), left--) {
        Node *user = mirror_find_sent(mirror, use_owner(use));
        if (user && !node_is_wide(user))
            mirror_suspect(mirror, user);
    }
}

/* Operands change with no word to anyone, so it looks where they are likely to have. */
static void suspect_around(Mirror *mirror, const Rewrites *open) {
    LIST_EACH (op, open->created)
        for (uint32_t i = 0; op->real && i < op->value_count; i++)
            suspect_real_users(mirror, op_result(op->op, i));
    LIST_EACH (op, open->moved)
        if (op->real)
            mirror_suspect_within(mirror, op);
    LIST_EACH (block, open->reshaped)
        for (uint32_t i = 0; block->real && i < block_argument_count(block->block); i++)
            suspect_real_users(mirror, block_argument(block->block, i));
}

/* Returns the action. */
static const char *describe_rewrite(const Rewrites *open, Node **subject) {
    Node *made = NULL;
    LIST_EACH (op, open->created)
        made = op->real ? op : made;
    *subject = open->subject;
    if (open->action && !open->leaves_uses)
        return open->action;
    if (open->subject) {
        bool was_used = false;
        EACH_VALUE (result, open->subject)
            was_used |= result->uses && result->uses->user->real;
        return (made || was_used) && !open->leaves_uses ? "replace" : "erase";
    }
    if (made || open->moved.count) {
        *subject = made ? made : open->moved.items[0];
        return made ? "create" : "move";
    }
    Node *owner = open->last_block ? node_owner(open->last_block) : NULL;
    *subject = open->detached.count ? open->detached.items[0] : owner;
    return open->detached.count ? "remove" : "update";
}

static void close_rewrite(Rewrites *open) {
    open->action = NULL;
    open->subject = open->last_erased = open->last_block = NULL;
    open->created.count = open->moved.count = open->detached.count = 0;
    open->reshaped.count = open->unfinished.count = 0;
    open->events = open->erasures = 0;
    open->leaves_uses = false;
}

static void cut_rewrite(Run *run) {
    Rewrites *open = &run->rewrites;
    if (!open->events)
        return;
    CLOCK_PAUSED(run->control);
    suspect_around(&run->mirror, open);
    Node *subject = NULL;
    const char *action = describe_rewrite(open, &subject);
    bool keeps_places = !open->moved.count && !open->reshaped.count &&
                        (open->subject || strcmp(action, "create") == 0);
    close_rewrite(open);
    send_rewrite(run, subject, action, keeps_places);
}

static bool shares_known_location(const Run *run, const Node *node, Operation *op) {
    if ((node->real ? op_location(node->op) : node->location) != op_location(op))
        return false;
    Position at = terms_position(run->state->forms.terms, op_location(op));
    return at.file || at.text;
}

static void touch_block(Run *run, Block *block) {
    Rewrites *open = &run->rewrites;
    if (!block)
        return;
    open->last_block = mirror_block(&run->mirror, block);
    if (LIST_LAST(open->unfinished) != open->last_block)
        LIST_ADD(open->unfinished, open->last_block);
}

/* Nothing that the IR had is in the air, and each block that was touched has its terminator. */
static bool is_whole(Rewrites *open) {
    size_t kept = 0;
    LIST_EACH (op, open->detached)
        if (op->real && !op_block(op->op))
            open->detached.items[kept++] = op;
    open->detached.count = kept <= MOST_DETACHED_OPS ? kept : 0;
    if (open->detached.count)
        return false;
    for (; open->unfinished.count; open->unfinished.count--) {
        const Node *block = open->unfinished.items[open->unfinished.count - 1];
        if (block->real &&
            (block_owner(block->block) ? !block_ends_well(block->block) : block->is_mirrored))
            return false;
    }
    return true;
}

/* Counts an event at `place`, after any rewrite that it shows to have ended. False if the user's
 * filter leaves it out. */
static bool count_event(Run *run, const Node *place, bool is_another) {
    Rewrites *open = &run->rewrites;
    if (place && !run_symbol_matches(run, place)) {
        cut_rewrite(run);
        open->is_filtered = true;
        return false;
    }
    if (open->is_filtered) {
        open->is_filtered = false;
        run_record_if_changed(run, cause_of(run->frame->rule, run->frame->op));
    }
    if (is_another && !open->is_in_section &&
        (is_whole(open) || open->events > MOST_EVENTS_OF_REWRITE))
        cut_rewrite(run);
    open->events++;
    return true;
}

static bool continues_creation(const Run *run, Operation *op) {
    const Rewrites *open = &run->rewrites;
    if (open->events >= MOST_EVENTS_OF_WHOLE_REWRITE || open->action)
        return false;
    /* Some erase the old op first. */
    if (open->erasures)
        return !open->created.count && open->erasures == 1 &&
               shares_known_location(run, open->subject, op);
    const Node *last = LIST_LAST(open->created);
    if (!last)
        return !open->moved.count;
    if (!last->real || shares_known_location(run, last, op))
        return true;
    bool is_used = false;
    for (uint32_t i = 0; i < last->value_count; i++)
        is_used |= value_first_use(op_result(last->op, i)) != NULL;
    for (uint32_t i = 0; i < op_operand_count(op); i++)
        if (op_operand(op, i) && value_op(op_operand(op, i)) == last->op)
            return true;
    return last->value_count && !is_used;
}

void rewrites_insert(Run *run, Operation *op, Block *into) {
    Node *node = mirror_op(&run->mirror, op);
    if (node->is_mirrored) {
        rewrites_move(run, op, into);
        return;
    }
    /* What is built inside a new op is part of it. */
    const Node *parent = mirror_find_sent(&run->mirror, block_owner(into));
    if (!parent || !count_event(run, parent, !continues_creation(run, op)))
        return;
    LIST_ADD(run->rewrites.created, node);
    touch_block(run, into);
}

void rewrites_move(Run *run, Operation *op, Block *into) {
    Rewrites *open = &run->rewrites;
    Node *node = mirror_find_sent(&run->mirror, op);
    if (!node || LIST_LAST(open->moved) == node)
        return;
    const Node *target = mirror_find_block(&run->mirror, into);
    bool continues = nodes_contain(&open->detached, node) ||
                     (!open->erasures && (!target || !target->is_mirrored ||
                                          (open->events < MOST_EVENTS_OF_WHOLE_REWRITE &&
                                           (open->created.count || open->reshaped.count))));
    if (!count_event(run, node, !continues))
        return;
    LIST_ADD(open->moved, node);
    touch_block(run, op_block(op));
    touch_block(run, into);
}

/* It looks at all of the user's operands, or of a wide one at just that. */
static bool has_new_operand(const Mirror *mirror, const Use *use) {
    Operation *user = use->user->op;
    size_t count = user ? op_operand_count(user) : 0;
    size_t index = (size_t)(use - use->user->refs);
    bool is_one = node_is_wide(use->user) && index < count;
    for (size_t i = is_one ? index : 0; i < (is_one ? index + 1 : count); i++) {
        ValueRef operand = op_operand(user, (uint32_t)i);
        const Node *source = operand ? mirror_find(mirror, value_op(operand)) : NULL;
        if (source && !source->is_mirrored)
            return true;
    }
    return false;
}

static bool uses_result_of(const Node *user, const Node *op) {
    for (uint32_t i = 0; i < user->ref_count; i++) {
        const ValueNode *value = user->refs[i].value;
        if (value && value->id > op->id && value->id <= op->id + op->value_count)
            return true;
    }
    return false;
}

static bool continues_with_removal(const Run *run, const Node *node) {
    const Rewrites *open = &run->rewrites;
    Operation *op = node->op;
    const Node *block = open->last_block;
    if (nodes_contain(&open->detached, node) || node_holds(node, open->subject) ||
        (block && (node_holds(node, node_owner(block)) || op_holds(op, block_owner(block->block)))))
        return true;
    /* The last use of a value went with the last op. */
    if (open->erasures)
        return open->erasures < MOST_DEAD_OPERANDS && uses_result_of(open->last_erased, node);
    if (op_may_have(op, WIRE_TRAIT_TERMINATOR) || open->reshaped.count)
        return true;
    EACH_VALUE (result, node)
        if (result->uses && has_new_operand(&run->mirror, result->uses))
            return true;
    const Node *made = LIST_LAST(open->created);
    return made && made->real &&
           (shares_known_location(run, made, op) || op_next(made->op) == op ||
            op_previous(made->op) == op);
}

void rewrites_remove(Run *run, Operation *op) {
    Node *node = mirror_find_sent(&run->mirror, op);
    if (!node || LIST_LAST(run->rewrites.detached) == node ||
        !count_event(run, node, !continues_with_removal(run, node)))
        return;
    LIST_ADD(run->rewrites.detached, node);
    touch_block(run, op_block(op));
}

static bool leaves_uses(Operation *op) {
    for (uint32_t i = 0; i < op_result_count(op); i++)
        EACH_USE (use, value_first_use(op_result(op, i)))
            if (!op_holds(op, use_owner(use)))
                return true;
    return false;
}

void rewrites_erase(Run *run, Operation *op) {
    Rewrites *open = &run->rewrites;
    Node *node = mirror_find_sent(&run->mirror, op);
    if (!node || !count_event(run, node, !continues_with_removal(run, node)))
        return;
    open->leaves_uses = leaves_uses(op);
    bool is_first =
        !open->action && (!open->erasures || node_has(open->subject, WIRE_TRAIT_TERMINATOR));
    if (!open->subject || open->leaves_uses || is_first || node_holds(node, open->subject))
        open->subject = node;
    open->last_erased = node;
    open->erasures++;
    touch_block(run, op_block(op));
}

/* The compiler may well crash before anything else happens. */
void rewrites_erased(Run *run) {
    if (run->rewrites.leaves_uses)
        cut_rewrite(run);
}

void rewrites_reshape(Run *run, Block *block, Operation *owner) {
    Rewrites *open = &run->rewrites;
    Node *node = mirror_block(&run->mirror, block);
    if (!node->is_mirrored && !mirror_find_sent(&run->mirror, owner))
        return;
    bool is_another =
        node != open->last_block &&
        (open->erasures || open->action || open->events >= MOST_EVENTS_OF_WHOLE_REWRITE ||
         (open->moved.count && !open->created.count && !open->reshaped.count));
    if (!count_event(run, mirror_find_around(&run->mirror, owner), is_another))
        return;
    LIST_ADD(open->reshaped, node);
    touch_block(run, block);
}

void rewrites_splice(Run *run, Block *from, Block *into) {
    const Node *source = mirror_find_block(&run->mirror, from);
    Block *known = source && source->is_mirrored ? from : into;
    rewrites_reshape(run, known, block_owner(known));
    if (run->rewrites.events)
        touch_block(run, known == from ? into : from);
}

void rewrites_modify(Run *run, Operation *op) {
    Rewrites *open = &run->rewrites;
    Node *node = mirror_find_sent(&run->mirror, op);
    if (!node || node->dangles || !run_symbol_matches(run, node))
        return;
    if (node_is_wide(node) || mirror_is_only_redirected(&run->mirror, node)) {
        if (LIST_LAST(open->redirected) != node)
            LIST_ADD(open->redirected, node);
        return;
    }
    mirror_suspect(&run->mirror, node);
    if (!open->events && !open->is_in_section && !open->is_filtered)
        send_rewrite(run, node, "update", true);
}

bool rewrites_section(const char *action, Operation *op, Work work) {
    Run *run = run_hearing_lists();
    Node *node = run && rewrites_listen(run) && !run->rewrites.is_in_section
                     ? mirror_find(&run->mirror, op)
                     : NULL;
    if (node)
        cut_rewrite(run);
    if (!node || !node_is_live(node) || !count_event(run, node, false))
        return work_do(work);
    Rewrites *open = &run->rewrites;
    open->action = action;
    open->subject = node;
    mirror_suspect(&run->mirror, node);
    open->is_in_section = true;
    bool has_succeeded = work_do(work);
    open->is_in_section = false;
    if (!has_succeeded && open->events == 1)
        close_rewrite(open);
    return has_succeeded;
}

void rewrites_finish(Run *run) {
    Rewrites *open = &run->rewrites;
    cut_rewrite(run);
    LIST_EACH (op, open->redirected) {
        if (node_is_live(op) && run->frame->pass_rule && mirror_differs(&run->mirror, op)) {
            mirror_suspect(&run->mirror, op);
            send_rewrite(run, op, "update", true);
        }
    }
    LIST_CLEAR(open->redirected);
    open->is_filtered = false;
}

void rewrites_free(Rewrites *rewrites) {
    LIST_FREE(rewrites->created);
    LIST_FREE(rewrites->moved);
    LIST_FREE(rewrites->detached);
    LIST_FREE(rewrites->reshaped);
    LIST_FREE(rewrites->unfinished);
    LIST_FREE(rewrites->redirected);
}
