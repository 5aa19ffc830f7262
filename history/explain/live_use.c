/* live-use: the casts that a conversion leaves where it erased or retyped a value in use. */
#include "history/explain/explain.h"
#include "ir/analysis/uses.h"
#include "ir/print/place.h"

enum { MAX_LISTED = 500, MAX_TREES = 20, MAX_EARLIER_SEARCHES = 3 };

/* One use of one of the driver's casts. */
typedef struct {
    const IrOp *cast, *user;
    uint32_t operand;
    const IrOp *keeper; /* the unconverted op that makes the cast necessary */
    int64_t cause;
    bool is_source; /* the cast gives a value its old type back; a target cast is for an adaptor */
    /* If the cast stands for a value that has no replacement: */
    uint32_t lost_op; /* 0 for a block argument */
    uint32_t lost_index;
    const char *lost_name, *lost_op_name;
} Use;

typedef struct {
    Scene scene;
    const HistoryFrame *frame;
    GHashTable *authors;
    GHashTable *converted; /* the ops that a pattern applied to */
    GArray *uses;          /* in the order of the IR */
    const IrOp *failed;    /* the cast that MLIR could not materialize; NULL if that is not known */
} Casts;

static bool is_unconverted(const Casts *casts, const IrOp *op) {
    return op->stamp.born < casts->frame->first_step && !ir_set_has(casts->converted, op->node.id);
}

static const IrValue *cast_input(const Casts *casts, const IrOp *cast) {
    return cast->form->operand_count ? ir_value(casts->scene.ir, cast->refs[0]) : NULL;
}

/* A terminator's types are fixed by its parent, and a block argument's too. */
static const IrOp *find_keeper(const Casts *casts, const Use *use) {
    const IrOp *user = use->user;
    if (is_unconverted(casts, user)) {
        const IrOp *parent = ir_op_parent(user);
        bool follows = ir_op_has(user, WIRE_TRAIT_TERMINATOR) && !user->form->successor_count;
        return follows && parent && is_unconverted(casts, parent) ? parent : user;
    }
    const IrValue *input = cast_input(casts, use->cast);
    if (!input)
        return user;
    const IrOp *source = ir_value_owner(input);
    return is_unconverted(casts, source) ? source : user;
}

static bool same_place(const IrOp *one, const IrOp *other) {
    return memcmp(&one->location, &other->location, sizeof one->location) == 0;
}

/* The value that the cast stands in for, in `before`, the IR from just before it was made. */
static const IrValue *find_original(const Ir *before, const Use *use) {
    const IrOp *former = ir_op(before, use->user->node.id);
    if (former && use->operand < former->form->operand_count)
        return ir_value(before, former->refs[use->operand]);
    /* The user is the work of a pattern that was handed the cast. A cast is put by its value. */
    const IrBlock *block = ir_block(before, use->cast->block->node.id);
    for (const IrOp *op = block ? block->first : NULL; op; op = op->next)
        for (uint32_t i = 0; (op->flags & WIRE_OP_ERASED) && i < op->form->result_count; i++)
            if (same_place(op, use->cast) && op->results[i].type == use->cast->results[0].type)
                return &op->results[i];
    return NULL;
}

static void find_cause(const Casts *casts, Use *use) {
    const IrValue *input = cast_input(casts, use->cast);
    const Ir *before = explain_peek(&casts->scene, (int64_t)use->cast->stamp.born - 1);
    const IrValue *original = before ? find_original(before, use) : NULL;
    /* A target cast is made before its pattern runs, from a value that is older than that. */
    const IrOp *maker = input ? ir_value_op(input) : NULL;
    use->is_source = !input || use->cast->stamp.born == casts->scene.step ||
                     (original && original->type == use->cast->results[0].type) ||
                     (maker && maker->stamp.born == use->cast->stamp.born);
    use->cause = HISTORY_NONE;
    if (original)
        use->cause = explain_value_author(casts->authors, original);
    if (original && !input) {
        const IrOp *op = ir_value_op(original);
        use->lost_op = op ? op->node.id : 0;
        use->lost_op_name = ir_value_owner(original)->form->name;
        use->lost_index = original->index;
        use->lost_name = explain_text(&casts->scene, "%%%s", original->name);
    }
    if (use->cause == HISTORY_NONE && input && is_unconverted(casts, use->user))
        use->cause = explain_value_author(casts->authors, input);
    if (use->cause == HISTORY_NONE)
        use->cause = explain_author(casts->authors, use->user->node.id);
    HistoryStep birth;
    if (use->cause == HISTORY_NONE &&
        history_step(casts->scene.history, use->cast->stamp.born, &birth) &&
        birth.rule.kind == WIRE_STEP_PATTERN)
        use->cause = birth.number;
}

static bool is_among(uint32_t node, const void *set) {
    return ir_set_has((GHashTable *)set, node);
}

static size_t find_uses(const Casts *casts, const IrOp *root) {
    const Scene *scene = &casts->scene;
    g_autoptr(GHashTable) results = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) seen =
        history_observations(scene->history, casts->frame->first_step, scene->step);
    for (guint i = 0; i < seen->len; i++) {
        const HistoryObservation *each = &g_array_index(seen, HistoryObservation, i);
        const IrOp *cast = each->kind == WIRE_SAW_DRIVER_CAST ? ir_op(scene->ir, each->op) : NULL;
        for (uint32_t j = 0; cast && cast->block && j < cast->form->result_count; j++)
            g_hash_table_add(results, GUINT_TO_POINTER(cast->results[j].node.id));
    }
    g_autoptr(GHashTable) live = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) uses = ir_find_uses(root, is_among, results);
    for (guint i = 0; i < uses->len; i++) {
        IrUse found = g_array_index(uses, IrUse, i);
        Use use = {.cast = ir_value_op(ir_value(scene->ir, found.user->refs[found.index])),
                   .user = found.user,
                   .operand = found.index};
        g_hash_table_add(live, (void *)use.cast);
        if (casts->uses->len >= MAX_LISTED && use.cast != casts->failed)
            continue;
        use.keeper = find_keeper(casts, &use);
        find_cause(casts, &use);
        g_array_append_val(casts->uses, use);
    }
    return g_hash_table_size(live);
}

static const char *cause_text(const Scene *scene, int64_t cause) {
    return cause == HISTORY_NONE ? "the conversion" : explain_step(scene, cause);
}

static const char *type_list(const Scene *scene, const uint32_t *types, uint32_t count) {
    g_autoptr(GString) list = g_string_new("");
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", explain_type(scene, types[i]));
    return explain_text(scene, count == 1 ? "%s" : "(%s)", list->str);
}

static void note_lost_values(const Casts *casts) {
    const Scene *scene = &casts->scene;
    for (guint i = 0; i < casts->uses->len; i++) {
        const Use *use = &g_array_index(casts->uses, Use, i);
        if (use->lost_name)
            explain_note(scene, use->user,
                         "live user: operand #%u of %s is %s, %s #%u of %s\n"
                         "%s erased that, and gave no replacement",
                         use->operand, use->user->form->name, use->lost_name,
                         use->lost_op ? "result" : "block argument", use->lost_index,
                         use->lost_op_name, cause_text(scene, use->cause));
    }
}

static void note_group(const Casts *casts, guint first, guint ordinal) {
    const Scene *scene = &casts->scene;
    const IrOp *keeper = g_array_index(casts->uses, Use, first).keeper;
    g_autoptr(GString) lines = g_string_new("");
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (guint i = first; i < casts->uses->len; i++) {
        const Use *use = &g_array_index(casts->uses, Use, i);
        if (use->keeper != keeper || use->lost_name || !g_hash_table_add(listed, (void *)use->cast))
            continue;
        const IrForm *form = use->cast->form;
        const IrValue *input = cast_input(casts, use->cast);
        g_string_append_printf(
            lines, "\n%s casts %s from %s to %s, for operand #%u of %s%s\n  caused by %s",
            explain_name(scene, use->user->refs[use->operand]),
            input ? explain_name(scene, input->node.id) : "nothing",
            type_list(scene, form->operand_types, form->operand_count),
            type_list(scene, form->result_types, form->result_count), use->operand,
            use->user->form->name, use->cast == casts->failed ? "  <- MLIR failed here" : "",
            cause_text(scene, use->cause));
    }
    bool unconverted = is_unconverted(casts, keeper);
    explain_note(scene, keeper, "%s %s %s alive:%s", keeper->form->name,
                 unconverted ? "was not converted, and keeps" : "keeps",
                 explain_count(scene, g_hash_table_size(listed), "cast"), lines->str);
    if (unconverted && ordinal <= MAX_TREES)
        explain_note(scene, NULL, "why it was not converted:%s",
                     explain_attempts(scene, casts->frame, keeper->node.id));
    if (unconverted && ordinal <= MAX_EARLIER_SEARCHES)
        explain_earlier_declines(scene, casts->frame, keeper);
}

/* Returns the first keeper, or NULL. */
static const IrOp *note_groups(const Casts *casts, guint *keeper_count) {
    g_autoptr(GHashTable) keepers = g_hash_table_new(NULL, NULL);
    const IrOp *first = NULL;
    for (guint i = 0; i < casts->uses->len; i++) {
        const Use *use = &g_array_index(casts->uses, Use, i);
        if (use->lost_name || !g_hash_table_add(keepers, (void *)use->keeper))
            continue;
        first = first ? first : use->keeper;
        note_group(casts, i, g_hash_table_size(keepers));
    }
    *keeper_count = g_hash_table_size(keepers);
    return first;
}

static const Use *first_lost(const GArray *uses) {
    for (guint i = 0; i < uses->len; i++)
        if (g_array_index(uses, Use, i).lost_name)
            return &g_array_index(uses, Use, i);
    return NULL;
}

static const char *kind_of(const Use *use) {
    return use->is_source ? "source" : "target";
}

static json_t *cast_facts(const Casts *casts) {
    json_t *list = json_array();
    for (guint i = 0; i < casts->uses->len; i++) {
        const Use *use = &g_array_index(casts->uses, Use, i);
        const IrForm *form = use->cast->form;
        json_array_append_new(
            list,
            json_pack(
                "{s:s, s:b, s:o, s:o, s:o, s:I, s:o}", "materialization", kind_of(use), "failed",
                use->cast == casts->failed, "from",
                explain_type_facts(&casts->scene, form->operand_types, form->operand_count), "to",
                explain_type_facts(&casts->scene, form->result_types, form->result_count), "user",
                history_json_text(use->user->form->name), "operand", (json_int_t)use->operand,
                "step", use->cause == HISTORY_NONE ? json_null() : json_integer(use->cause)));
    }
    return list;
}

static bool same_types(const IrForm *one, const IrForm *other) {
    return one->operand_count == other->operand_count && one->result_count == other->result_count &&
           (!one->operand_count || !memcmp(one->operand_types, other->operand_types,
                                           one->operand_count * sizeof(uint32_t))) &&
           !memcmp(one->result_types, other->result_types, one->result_count * sizeof(uint32_t));
}

/* MLIR stops at the first failure, so casts of the other kind may only have had no turn. This drops
 * those, and returns the first use that needs what failed: the order in which MLIR takes casts
 * differs from run to run. NULL if the failed cast is not known. */
static const Use *keep_like_failed(const Casts *casts) {
    GArray *uses = casts->uses;
    guint at = 0;
    while (at < uses->len && g_array_index(uses, Use, at).cast != casts->failed)
        at++;
    if (at == uses->len)
        return NULL;
    bool is_source = g_array_index(uses, Use, at).is_source;
    for (guint i = uses->len; i-- > 0;)
        if (g_array_index(uses, Use, i).is_source != is_source &&
            !g_array_index(uses, Use, i).lost_name)
            g_array_remove_index(uses, i);
    const Use *first = &g_array_index(uses, Use, 0);
    while (first->is_source != is_source || !same_types(first->cast->form, casts->failed->form))
        first++;
    return first;
}

static void name_missing_callback(const Casts *casts, const Use *use) {
    const Scene *scene = &casts->scene;
    const IrForm *form = use->cast->form;
    const char *from = type_list(scene, form->operand_types, form->operand_count);
    const char *to = type_list(scene, form->result_types, form->result_count);
    history_finding_set_text(scene->finding, "materialization", kind_of(use));
    explain_concern(scene, use->user->node.id, use->user->form->name);
    explain_message(scene, "no %s materialization from %s to %s, which operand #%u of %s needs",
                    kind_of(use), from, to, use->operand, use->user->form->name);
    explain_note(
        scene, use->user,
        "%s\nthe type converter has no add%sMaterialization callback that builds %s from %s",
        use->is_source ? "this op still uses a converted value with its old type"
                       : "this op's pattern was given a value that has not been converted",
        use->is_source ? "Source" : "Target", to, from);
    if (use->is_source && use->user->stamp.born >= casts->frame->first_step &&
        explain_adaptor_slip(scene, use->user->stamp.born, use->user->node.id)) {
        scene->finding->step = use->user->stamp.born;
        explain_message(scene, "%s; it has an operand of the old op, not of the adaptor",
                        scene->finding->message);
        explain_cxx_lines(scene, scene->finding->step);
        return;
    }
    const IrValue *input = cast_input(casts, use->cast);
    const IrOp *made = use->is_source && input ? ir_value_owner(input) : use->user;
    g_auto(HistoryCxxLine) line = {0};
    if (!history_line_behind(scene->history, use->cause, made->node.id, &line))
        return;
    g_autofree char *place = history_cxx_line_text(&line);
    explain_note_step(scene, use->cause, "the %s that %s the value is from %s", made->form->name,
                      made == use->user ? "takes" : "gives", place);
}

static void name_keepers(const Casts *casts, size_t count, const IrOp *keeper, guint keepers) {
    const Scene *scene = &casts->scene;
    explain_concern(scene, keeper->node.id, keeper->form->name);
    explain_message(scene, "the conversion leaves %s, kept alive by %s%s",
                    explain_count(scene, (int64_t)count, "unresolved cast"), keeper->form->name,
                    keepers > 1 ? explain_text(scene, " and %s%s",
                                               casts->uses->len >= MAX_LISTED ? "at least " : "",
                                               explain_count(scene, keepers - 1, "other op"))
                                : "");
    explain_note(scene, NULL,
                 "convert the ops that keep them, or give the type converter a source or "
                 "target materialization for these types");
}

static void describe(const Casts *casts, size_t count) {
    const Scene *scene = &casts->scene;
    history_finding_set(scene->finding, "casts", cast_facts(casts));
    bool is_cut = casts->uses->len >= MAX_LISTED;
    const IrOp *first_keeper = g_array_index(casts->uses, Use, 0).keeper;
    if (!first_lost(casts->uses))
        history_finding_set_text(scene->finding, "keeper", first_keeper->form->name);
    const Use *needy = keep_like_failed(casts);
    const Use *lost = first_lost(casts->uses);
    history_finding_set_text(scene->finding, "outcome", lost ? "erased" : "retyped");
    if (needy && !lost) {
        name_missing_callback(casts, needy);
        /* Unlike the use that failed, this is the same in each run, as a baseline needs. A function
         * only holds the casts of its arguments, and says less than their user. */
        if (!*first_keeper->form->symbol)
            explain_concern(scene, first_keeper->node.id, first_keeper->form->name);
    }
    note_lost_values(casts);
    guint keepers;
    const IrOp *keeper = note_groups(casts, &keepers);
    if (is_cut)
        explain_note(scene, NULL, "only the first %d uses of casts are listed", MAX_LISTED);
    if (keeper && !needy)
        name_keepers(casts, count, keeper, keepers);
    if (lost) {
        scene->finding->step = lost->cause;
        history_finding_set_text(scene->finding, "user", lost->user->form->name);
        explain_concern(scene, lost->lost_op, lost->lost_op_name);
        explain_message(scene,
                        lost->lost_op
                            ? "%s was erased, but %s still uses its result #%u"
                            : "%s lost a block argument, but %s still uses that argument, #%u",
                        lost->lost_op_name, lost->user->form->name, lost->lost_index);
        explain_cxx_lines(scene, lost->cause);
    }
}

static GHashTable *find_converted(History *history, int64_t first, int64_t last) {
    GHashTable *converted = g_hash_table_new(NULL, NULL);
    HistoryStep step;
    for (int64_t number = first; number <= last && history_step(history, number, &step); number++)
        if (step.result == HISTORY_APPLIED && step.rule.kind != WIRE_STEP_DRIVER)
            g_hash_table_add(converted, GUINT_TO_POINTER(step.op));
    return converted;
}

HistoryFinding *explain_live_uses(Explainer *explainer, const HistoryFrame *frame,
                                  const HistoryDiagnostic *error) {
    int64_t last = explain_frame_last(explainer->history, frame);
    Scene scene = explain_begin(explainer, HISTORY_FINDING_LIVE_USE, true, frame->id,
                                frame->first_step, last);
    const IrOp *root = explain_seek(&scene, last) ? ir_op(scene.ir, frame->root) : NULL;
    g_autoptr(GHashTable) authors = explain_authors(&scene, frame);
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(Use));
    g_autoptr(GHashTable) converted = find_converted(scene.history, frame->first_step, last);
    Casts casts = {scene,     frame, authors,
                   converted, uses,  root ? ir_op(scene.ir, error->op) : NULL};
    size_t count = root ? find_uses(&casts, root) : 0;
    if (count == 0) {
        explain_withdraw(explainer, scene.finding);
        return NULL;
    }
    describe(&casts, count);
    return scene.finding;
}
