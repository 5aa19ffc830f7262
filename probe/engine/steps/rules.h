/* Numbers the patterns, folds and other causes of steps, and knows which the user has ruled out. */
#ifndef PROBE_ENGINE_STEPS_RULES_H
#define PROBE_ENGINE_STEPS_RULES_H

#include "probe/engine/base/channel.h"

/* As in WIRE_RULE. */
typedef struct {
    uint32_t kind, name, op, benefit, symbol, action;
} RuleFields;

typedef struct {
    RuleFields fields;
    const char *pattern; /* what globs are matched with; NULL if it is no pattern or fold */
    bool is_disabled;
} Rule;

struct Rules {
    Channel *channel;
    Map by_address, by_action, by_fields; /* numbers */
    Map by_number;                        /* Rule */
    Map symbols, classes;                 /* names, by address */
    Map sets;                             /* of patterns: those that irstep has */
    Arena arena;
    uint32_t choices, contexts;
    Map skipped_attempts, skipped_ops;
};

/* `globs` has one to a line. */
RARE bool globs_match(const char *globs, const char *text);

RARE uint32_t rules_named(Rules *rules, WireStepKind kind, Text name, Uniqued op);
/* `name` must be a literal, or last as long as the op's context. */
uint32_t rules_of(Rules *rules, WireStepKind kind, const char *name, Uniqued op);
uint32_t rules_of_pattern(Rules *rules, const Pattern *pattern, const void *set, Uniqued op);
/* What an unnamed pattern is known by. Returns its function, if it is no more than that. Unless
 * it `asks` irstep for that one's name, it only describes it. */
const void *rules_put_symbol(Rules *rules, const PatternFacts *facts, bool asks, Bytes *out);
/* The same rule, for a step that is only part of its work. `action` must be a literal. */
uint32_t rules_with_action(Rules *rules, uint32_t rule, bool is_rewrite, const char *action,
                           Uniqued op);
/* The addresses of patterns, or all of a context's too, may be reused from now on. */
void rules_forget_addresses(Rules *rules, bool of_context);
/* The demangled symbol that holds `address`, a function's without its parameters; or "". */
const char *rules_symbol_at(Rules *rules, const void *address);
/* Why this attempt must not be made, or NULL. */
const char *rules_objection(Rules *rules, uint64_t attempt, uint32_t rule, uint32_t op,
                            bool is_optional);

#endif
