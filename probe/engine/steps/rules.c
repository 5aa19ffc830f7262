#include "probe/engine/steps/rules.h"

#include <fnmatch.h>

bool globs_match(const char *globs, const char *text) {
    while (*globs) {
        char glob[WIRE_GLOB_BYTES];
        size_t length = strcspn(globs, "\n");
        memcpy(glob, globs, length);
        glob[length] = 0;
        if (length && fnmatch(glob, text, 0) == 0)
            return true;
        globs += length + (globs[length] != 0);
    }
    return false;
}

static Rule *rule_numbered(const Rules *rules, uint32_t number) {
    return (Rule *)map_get(&rules->by_number, key_of(number, 0));
}

static uint32_t number_rule(Rules *rules, RuleFields fields) {
    MapEntry *known = map_put(&rules->by_fields, key_of_text(text_at(&fields, sizeof fields)));
    if (known->number)
        return (uint32_t)known->number;
    known->number = ++rules->channel->ring.control->rules;
    Rule *rule = (Rule *)arena_take(&rules->arena, sizeof *rule);
    rule->fields = fields;
    map_put(&rules->by_number, key_of(known->number, 0))->pointer = rule;
    CHANNEL_SEND(rules->channel, WIRE_RULE, NO_TEXT, fields.kind, fields.name, fields.op,
                 fields.benefit, fields.symbol, fields.action);
    return (uint32_t)known->number;
}

static RuleFields fields_of(const Rules *rules, WireStepKind kind, Text name, Uniqued op) {
    RuleFields fields = {};
    fields.kind = kind;
    fields.name = channel_term(rules->channel, name);
    fields.op = channel_term(rules->channel, kind_name(op));
    return fields;
}

#define FOLD_OF "fold of "

/* Only a list of folds disables one, so that a glob for all patterns leaves them alone. A glob may
 * leave out the namespaces. */
static bool is_disabled(const WireControl *control, const Rule *rule) {
    const char *name = rule->pattern;
    if (!name || (rule->fields.kind == WIRE_STEP_FOLD &&
                  strncmp(control->disabled, FOLD_OF, strlen(FOLD_OF)) != 0))
        return false;
    for (; !globs_match(control->disabled, name); name += strlen("::"))
        if (!(name = strstr(name, "::")))
            return false;
    return true;
}

uint32_t rules_named(Rules *rules, WireStepKind kind, Text name, Uniqued op) {
    uint32_t number = number_rule(rules, fields_of(rules, kind, name, op));
    Rule *rule = rule_numbered(rules, number);
    if (kind == WIRE_STEP_FOLD && !rule->pattern) {
        AUTO_BYTES(title);
        bytes_append(&title, text_of(FOLD_OF));
        bytes_append(&title, kind_name(op));
        rule->pattern = arena_copy(&rules->arena, bytes_text(&title));
        rule->is_disabled = is_disabled(rules->channel->ring.control, rule);
    }
    return number;
}

static MapEntry *place_by_address(Rules *rules, const void *rule, Uniqued op, WireStepKind kind) {
    return map_put(&rules->by_address, key_of((uintptr_t)rule, (uintptr_t)op + kind));
}

uint32_t rules_of(Rules *rules, WireStepKind kind, const char *name, Uniqued op) {
    MapEntry *known = place_by_address(rules, name, op, kind);
    if (!known->number)
        known->number = rules_named(rules, kind, text_of(name), op);
    return (uint32_t)known->number;
}

uint32_t rules_with_action(Rules *rules, uint32_t rule, bool is_rewrite, const char *action,
                           Uniqued op) {
    MapEntry *known =
        map_put(&rules->by_action, key_of(key_of(rule, (uintptr_t)action), (uintptr_t)op));
    if (!known->number) {
        RuleFields fields = rule_numbered(rules, rule)->fields;
        fields.kind = is_rewrite ? (uint32_t)WIRE_STEP_REWRITE : fields.kind;
        fields.op = channel_term(rules->channel, kind_name(op));
        fields.action = channel_word(rules->channel, action);
        known->number = number_rule(rules, fields);
    }
    return (uint32_t)known->number;
}

/* irstep reads the file, which has the local symbols too. */
const char *rules_symbol_at(Rules *rules, const void *address) {
    MapEntry *known = map_put(&rules->symbols, key_of((uintptr_t)address, 0));
    Ring *ring = &rules->channel->ring;
    if (!known->pointer) {
        ring->control->answer[0] = 0;
        CHANNEL_SEND(rules->channel, WIRE_ASK_NAME, NO_TEXT, ring->process, (uintptr_t)address);
        ring_wait(ring, WIRE_WAITING_FOR_ANSWER);
        known->pointer = (void *)arena_copy(&rules->arena, text_of(ring->control->answer));
    }
    return (const char *)known->pointer;
}

static const char *class_of(Rules *rules, const void *table) {
    MapEntry *known = map_put(&rules->classes, (uintptr_t)table);
    if (known->pointer)
        return (const char *)known->pointer;
    AUTO_BYTES(name);
    pattern_class(table, &name);
    const char *start = "vtable for ";
    const char *symbol = name.count ? "" : rules_symbol_at(rules, table);
    if (strncmp(symbol, start, strlen(start)) == 0)
        bytes_append(&name, text_of(symbol + strlen(start)));
    known->pointer = (void *)arena_copy(&rules->arena, bytes_text(&name));
    return (const char *)known->pointer;
}

/* RewritePatternSet::add wraps a function in a class of its own, whose one member it is. */
const void *rules_put_symbol(Rules *rules, const PatternFacts *facts, bool asks, Bytes *out) {
    const char *name = facts->table ? class_of(rules, facts->table) : "";
    const char *maker = "mlir::RewritePatternSet::add<";
    const char *root = facts->function ? strstr(name, maker) : NULL;
    const char *end = root ? strstr(root, ">(") : NULL;
    const void *function =
        end && strcmp(strrchr(name, ':'), ":FnPattern") == 0 ? *facts->function : NULL;
    if (function)
        name = asks ? rules_symbol_at(rules, function) : "";
    bytes_append(out, text_of(name));
    if (!*name && end) {
        root += strlen(maker);
        bytes_append(out, text_of("a function that takes "));
        bytes_append(out, text_at(root, (size_t)(end - root)));
    }
    return function;
}

RARE static uint32_t number_pattern(Rules *rules, const Pattern *pattern, const void *set,
                                    Uniqued op) {
    PatternFacts facts = pattern_facts(pattern, set);
    AUTO_BYTES(symbol);
    rules_put_symbol(rules, &facts, true, &symbol);
    RuleFields fields = fields_of(rules, WIRE_STEP_PATTERN, facts.name, op);
    fields.benefit = facts.benefit;
    fields.symbol = channel_term(rules->channel, bytes_text(&symbol));
    uint32_t number = number_rule(rules, fields);
    Rule *rule = rule_numbered(rules, number);
    if (!rule->pattern) {
        rule->pattern =
            arena_copy(&rules->arena, facts.name.size ? facts.name : bytes_text(&symbol));
        rule->is_disabled = is_disabled(rules->channel->ring.control, rule);
    }
    return number;
}

uint32_t rules_of_pattern(Rules *rules, const Pattern *pattern, const void *set, Uniqued op) {
    MapEntry *known = place_by_address(rules, pattern, op, WIRE_STEP_PATTERN);
    if (!known->number)
        known->number = number_pattern(rules, pattern, set, op);
    return (uint32_t)known->number;
}

void rules_forget_addresses(Rules *rules, bool of_context) {
    map_clear(&rules->by_address);
    rules->contexts += of_context;
    if (of_context)
        map_clear(&rules->by_action);
}

RARE static void read_choices(Rules *rules, const WireControl *control) {
    map_clear(&rules->skipped_attempts);
    for (uint32_t i = 0; i < control->skip_count; i++)
        map_add(&rules->skipped_attempts, key_of(control->skips[i], 0));
    MAP_EACH (entry, rules->by_number) {
        Rule *rule = (Rule *)entry->pointer;
        rule->is_disabled = is_disabled(control, rule);
    }
}

const char *rules_objection(Rules *rules, uint64_t attempt, uint32_t rule, uint32_t op,
                            bool is_optional) {
    const WireControl *control = rules->channel->ring.control;
    if (control->refuses_attempts && is_optional)
        return "switched off by irstep bisect";
    uint32_t choices = __atomic_load_n(&control->choices, __ATOMIC_ACQUIRE);
    if (choices == 0)
        return NULL;
    if (choices != rules->choices)
        read_choices(rules, control);
    rules->choices = choices;
    if (map_find(&rules->skipped_attempts, key_of(attempt, 0)))
        map_add(&rules->skipped_ops, key_of(rule, op));
    if (map_find(&rules->skipped_ops, key_of(rule, op)))
        return "skipped in irstep";
    return rule_numbered(rules, rule)->is_disabled ? "disabled in irstep" : NULL;
}
