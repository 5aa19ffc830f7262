#include "debugger/fuzz/to_execute.h"

#include "debugger/execute/function.h"
#include "debugger/execute/lowering.h"
#include "debugger/fuzz/mutations/types.h"

enum {
    MAX_FUNCTIONS = 48,
    MAX_WAITING = 500, /* groups */
    MAX_OPS = 50,
    MAX_RULES = 100,
    MAX_COST = 250, /* of a function, in ops */
    BATCHES_A_THOROUGH_ONE = 6,
};

/* What a mutant's worth depends on, beside its rules. */
typedef struct {
    GPtrArray *parts; /* as list_parts gives them */
    double cost;
    bool is_chosen; /* for the group's next batch */
} Member;

/* Mutants that have one command and are lowered alike, so that each tool starts once for all. */
typedef struct {
    FuzzCommand *command;
    GPtrArray *mutants;
    guint64 stages;  /* a bit for each DialectStage */
    GArray *members; /* one for each mutant */
    double worth;
} Group;

/* Of the mutants that had some part, and were sent to be run. */
typedef struct {
    guint sent, compared;
} Record;

struct ToExecute {
    GPtrArray *groups;
    GHashTable *runs;    /* how often, by a rule's id */
    GHashTable *records; /* by the hash of a part */
    GHashTable *avoided; /* a set of RuleKey.culprit */
    guint batches;
};

static void clear_member(void *member) {
    g_ptr_array_unref(((Member *)member)->parts);
}

static void free_group(void *data) {
    Group *group = data;
    g_ptr_array_unref(group->mutants);
    g_array_unref(group->members);
    g_free(group);
}

ToExecute *to_execute_new(void) {
    ToExecute *waiting = g_new(ToExecute, 1);
    *waiting = (ToExecute){g_ptr_array_new_with_free_func(free_group), g_hash_table_new(NULL, NULL),
                           g_hash_table_new_full(NULL, NULL, NULL, g_free),
                           g_hash_table_new(NULL, NULL), 0};
    return waiting;
}

void to_execute_free(ToExecute *waiting) {
    g_ptr_array_unref(waiting->groups);
    g_hash_table_unref(waiting->runs);
    g_hash_table_unref(waiting->records);
    g_hash_table_unref(waiting->avoided);
    g_free(waiting);
}

void to_execute_avoid(ToExecute *waiting, const char *culprit) {
    if (oracles_for(culprit) == ORACLE_EXECUTE)
        g_hash_table_add(waiting->avoided, GSIZE_TO_POINTER(batch_hash(strchr(culprit, ' ') + 1)));
}

static int runs_of(const ToExecute *waiting, const RuleKey *rule) {
    return GPOINTER_TO_INT(g_hash_table_lookup(waiting->runs, GSIZE_TO_POINTER(rule->id)));
}

static void count_runs(ToExecute *waiting, const Mutant *mutant, int runs) {
    for (guint i = 0; i < mutant->rules->len; i++) {
        const RuleKey *rule = &g_array_index(mutant->rules, RuleKey, i);
        g_hash_table_insert(waiting->runs, GSIZE_TO_POINTER(rule->id),
                            GINT_TO_POINTER(runs_of(waiting, rule) + runs));
    }
}

static void add_part(ToExecute *waiting, GPtrArray *parts, guint64 hash) {
    Record *record = g_hash_table_lookup(waiting->records, GSIZE_TO_POINTER(hash));
    if (!record) {
        record = g_new0(Record, 1);
        g_hash_table_insert(waiting->records, GSIZE_TO_POINTER(hash), record);
    }
    if (!g_ptr_array_find(parts, record, NULL))
        g_ptr_array_add(parts, record);
}

/* The records of whatever may keep it from being run: its ops, their element types, and the rules
 * that changed it. */
static GPtrArray *list_parts(ToExecute *waiting, const Mutant *mutant) {
    GPtrArray *parts = g_ptr_array_new();
    const Draft *draft = mutant->draft;
    for (const IrOp *op = draft->root; op; op = ir_op_walk(draft->root, op)) {
        add_part(waiting, parts, batch_hash(op->form->name));
        for (uint32_t i = 0; i < op->form->operand_count; i++) {
            g_auto(TypeParts) type;
            type_split(&type, ir_term_start(draft->terms, op->form->operand_types[i]));
            add_part(waiting, parts, batch_hash(type.element));
        }
    }
    for (guint i = 0; i < mutant->rules->len; i++)
        add_part(waiting, parts, g_array_index(mutant->rules, RuleKey, i).id);
    return parts;
}

/* A function that does not lower costs more than one that does, as its group is split to find it.
 */
static double chance_to_compare(const GPtrArray *parts) {
    static const double CREDIT = 0.5;
    double least = 1;
    for (guint i = 0; i < parts->len; i++) {
        const Record *record = parts->pdata[i];
        least = MIN(least, (record->compared + CREDIT) / (record->sent + CREDIT));
    }
    return least;
}

/* A rule that is wrong is mostly so for many of its inputs, so its first few runs tell most. */
static double worth(const ToExecute *waiting, const Mutant *mutant) {
    static const double FEW = 3;
    double most = 0;
    for (guint i = 0; i < mutant->rules->len; i++) {
        const RuleKey *rule = &g_array_index(mutant->rules, RuleKey, i);
        if (g_hash_table_contains(waiting->avoided, GSIZE_TO_POINTER(rule->culprit)))
            return 0;
        most = MAX(most, FEW / (FEW + runs_of(waiting, rule)));
    }
    return most * most;
}

/* The original is lowered by the same passes, so their faults would mostly be on both sides. */
static bool lowers_to_llvm(const FuzzCommand *command) {
    for (guint i = 0; i < command->pipeline->len; i++)
        if (g_str_has_suffix(((const PipelinePass *)command->pipeline->pdata[i])->name, "-to-llvm"))
            return true;
    return false;
}

/* In ops. Each lane of a vector may become code, and each element of a tensor is work in each call.
 */
static double cost_to_run(const Mutant *mutant) {
    enum { A_FUNCTION = 10, LANES_AN_OP = 8, ELEMENTS_AN_OP = 100, UNKNOWN_SIZE = 3 };
    const Draft *draft = mutant->draft;
    double most = 0;
    for (const IrOp *op = draft->root; op; op = ir_op_walk(draft->root, op)) {
        for (uint32_t i = 0; i < op->form->operand_count; i++) {
            g_auto(TypeParts) type;
            type_split(&type, ir_term_start(draft->terms, op->form->operand_types[i]));
            double cost = 1.0 / (g_strcmp0(type.head, "vector") ? ELEMENTS_AN_OP : LANES_AN_OP);
            for (guint k = 0; k < type.sizes->len; k++) {
                const char *size = type.sizes->pdata[k];
                cost *= g_ascii_isdigit(*size) ? g_ascii_strtod(size, NULL) : UNKNOWN_SIZE;
            }
            most = MAX(most, cost);
        }
    }
    return most + (double)(A_FUNCTION + ir_op_count(draft->ir) + mutant->rules->len);
}

/* For its cost, which is counted in ops. It chooses the members that add to that; the second
 * mutant of a rule adds less than the first. Those that have no worth left leave the group. */
static void weigh(ToExecute *waiting, Group *group) {
    enum { START_COST = 100, FAILURE_COST = 60, LOWERING_DISCOUNT = 4 };
    GPtrArray *mutants = group->mutants;
    double sum = 0;
    double cost = START_COST;
    for (guint i = mutants->len; i-- > 0;) {
        Member *member = &g_array_index(group->members, Member, i);
        double chance = chance_to_compare(member->parts);
        double own = chance * worth(waiting, mutants->pdata[i]);
        double own_cost = member->cost + (FAILURE_COST * (1 - chance));
        member->is_chosen = own / own_cost > sum / cost;
        if (member->is_chosen) {
            sum += own;
            cost += own_cost;
            count_runs(waiting, mutants->pdata[i], 1);
        } else if (own <= 0) {
            g_ptr_array_remove_index(mutants, i);
            g_array_remove_index(group->members, i);
        }
    }
    for (guint i = 0; i < mutants->len; i++)
        if (g_array_index(group->members, Member, i).is_chosen)
            count_runs(waiting, mutants->pdata[i], -1);
    group->worth = sum / cost / (lowers_to_llvm(group->command) ? LOWERING_DISCOUNT : 1);
}

/* Some function can be called, and has a result or memory to show what it did. */
static bool can_be_run(const Mutant *mutant) {
    g_autoptr(GPtrArray) functions =
        function_list(mutant->draft->ir, mutant->draft->root, NULL, (FunctionRunner){0});
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        if (!function->obstacle &&
            (function->types->len > function->argument_count || function->has_memory))
            return true;
    }
    return false;
}

static Group *group_for(ToExecute *waiting, FuzzCommand *command, const Mutant *mutant,
                        const Lowering *lowering) {
    guint64 stages = 0;
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        stages |= (guint64)lowering_sets_apart(lowering, stage) << stage;
    for (guint i = mutant_function(mutant) ? waiting->groups->len : 0; i-- > 0;) {
        Group *group = waiting->groups->pdata[i];
        const GPtrArray *mutants = group->mutants;
        if (group->command == command && group->stages == stages && mutants->len &&
            mutants->len < MAX_FUNCTIONS && mutant_function(mutants->pdata[0]))
            return group;
    }
    Group group = {command, g_ptr_array_new_with_free_func(mutant_free), stages,
                   g_array_new(FALSE, FALSE, sizeof(Member)), 0};
    g_array_set_clear_func(group.members, clear_member);
    g_ptr_array_add(waiting->groups, g_memdup2(&group, sizeof group));
    return waiting->groups->pdata[waiting->groups->len - 1];
}

void to_execute_offer(ToExecute *waiting, Batch *batch) {
    static const double LEAST_WORTH = 0.00004;
    for (guint i = 0; i < batch->mutants->len; i++) {
        Mutant *mutant = batch->mutants->pdata[i];
        if (mutant->fate != MUTANT_COMPILED || mutant->culprits->len ||
            mutant->rules->len > MAX_RULES || ir_op_count(mutant->draft->ir) > MAX_OPS ||
            worth(waiting, mutant) < LEAST_WORTH || !can_be_run(mutant))
            continue;
        g_autoptr(Lowering) lowering = lowering_new(mutant->draft->ir, mutant->draft->root);
        double cost = cost_to_run(mutant);
        if (lowering->obstacle || cost > MAX_COST)
            continue;
        Group *group = group_for(waiting, batch->command, mutant, lowering);
        g_ptr_array_add(group->mutants, mutant);
        g_array_append_vals(group->members, &(Member){list_parts(waiting, mutant), cost, false}, 1);
        batch->mutants->pdata[i] = NULL;
    }
}

static int compare_worth(const void *left, const void *right) {
    double ours = (*(Group *const *)left)->worth;
    double theirs = (*(Group *const *)right)->worth;
    return (ours < theirs) - (ours > theirs);
}

Batch *to_execute_next(ToExecute *waiting) {
    GPtrArray *groups = waiting->groups;
    guint count = 0;
    for (guint i = 0; i < groups->len; i++) {
        weigh(waiting, groups->pdata[i]);
        count += ((const Group *)groups->pdata[i])->worth > 0;
    }
    g_ptr_array_sort(groups, compare_worth);
    g_ptr_array_set_size(groups, (gint)MIN(count, (guint)MAX_WAITING));
    if (!groups->len)
        return NULL;
    Group *group = groups->pdata[0];
    bool is_hasty = ++waiting->batches % BATCHES_A_THOROUGH_ONE;
    Batch *batch = batch_new(group->command, ORACLE_EXECUTE | (is_hasty ? ORACLE_HASTY : 0));
    for (guint i = group->mutants->len; i-- > 0;) {
        if (!g_array_index(group->members, Member, i).is_chosen)
            continue;
        count_runs(waiting, group->mutants->pdata[i], 1);
        g_ptr_array_add(batch->mutants, g_ptr_array_steal_index(group->mutants, i));
        g_array_remove_index(group->members, i);
    }
    return batch;
}

void to_execute_learn(ToExecute *waiting, const Batch *batch) {
    for (guint i = 0; i < batch->mutants->len; i++) {
        const Mutant *mutant = batch->mutants->pdata[i];
        g_autoptr(GPtrArray) parts = list_parts(waiting, mutant);
        for (guint k = 0; k < parts->len; k++) {
            Record *record = parts->pdata[k];
            record->sent++;
            record->compared += mutant->was_compared;
        }
    }
}
