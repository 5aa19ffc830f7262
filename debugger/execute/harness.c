#include "debugger/execute/harness.h"

#include "debugger/execute/compare.h"
#include "debugger/execute/wrapper.h"
#include "ir/print/text.h"

enum { MAX_BOUND_CALLS = 24, COMPILED_ORDERS = 5 };

static gboolean has_name(const void *function, const void *name) {
    return g_str_equal(((const Function *)function)->name, name);
}

static void add_bound_entries(Harness *harness, Job *job) {
    guint before = harness->entries->len;
    guint count = MIN(job->calls->len, MAX_BOUND_CALLS);
    for (guint i = 0; i < count; i++) {
        /* The plainest, and then some from all over. */
        guint call =
            i < count / 2 ? i : job->calls->len - 1 - ((count - 1 - i) * (job->calls->len / count));
        HarnessEntry entry = {job, call, 1,
                              program_add_bound_entry(harness->program, job->function,
                                                      job_call(job, call)->arguments),
                              true};
        if (entry.symbol)
            g_array_append_val(harness->entries, entry);
    }
    if (harness->entries->len == before)
        job->failure = g_strdup("its arguments cannot be constants");
}

Harness *harness_new(Program *program, Job *const *jobs, guint count, ExecutorRole role) {
    Harness *harness = g_new(Harness, 1);
    *harness = (Harness){program, g_array_new(FALSE, FALSE, sizeof(HarnessEntry)),
                         g_ptr_array_new(), role};
    for (guint i = 0; i < count; i++) {
        const Function *function = jobs[i]->function;
        for (guint k = 0; k < function->externals->len; k++) {
            Function *external = function->externals->pdata[k];
            if (!g_ptr_array_find_with_equal_func(harness->externals, external->name, has_name,
                                                  NULL) &&
                g_hash_table_contains(program->ops, external->name))
                g_ptr_array_add(harness->externals, external);
        }
        if (role == EXECUTOR_FOLDED) {
            add_bound_entries(harness, jobs[i]);
            continue;
        }
        HarnessEntry entry = {jobs[i], 0, jobs[i]->calls->len, program_add_entry(program, function),
                              false};
        g_array_append_val(harness->entries, entry);
    }
    return harness;
}

void harness_free(Harness *harness) {
    g_array_unref(harness->entries);
    g_ptr_array_unref(harness->externals);
    g_free(harness);
}

/* `head` has its flags, and a negative buffer_bytes if the function has the buffer. */
static void write_value(GString *out, const Value *value, RuntimeValue head) {
    head.rank = value->type->rank;
    head.element_bytes = value_element_bytes(value->type);
    head.pool_count = value->elements->len / head.element_bytes;
    head.same_as = value->same_as;
    head.buffer_bytes = head.buffer_bytes < 0 ? -1 : value_extent(value) * head.element_bytes;
    head.slot = value->slot;
    g_string_append_len(out, (const char *)&head, sizeof head);
    if (value->elements->len)
        g_string_append_len(out, (const char *)value->elements->data, value->elements->len);
}

static void write_empty(GString *out, const ValueType *type, RuntimeValue head) {
    Value *value = value_new(type);
    if (value_type_count(type) != VALUE_DYNAMIC) {
        memcpy(value->slot.dimensions, type->sizes, sizeof type->sizes);
        value_lay_out(value, 0);
    }
    write_value(out, value, head);
    value_free(value);
}

static void write_call(GString *out, RuntimeCall head, const Function *function,
                       const JobCall *call) {
    g_string_append_len(out, (const char *)&head, sizeof head);
    for (guint at = 0; at < function->types->len; at++) {
        const ValueType *type = function_type(function, at);
        RuntimeValue value = {.is_reported = outcome_includes(function, at)};
        value.buffer_bytes = at >= function->argument_count && value_is_buffer(type) ? -1 : 0;
        if (at < function->argument_count)
            write_value(out, call->arguments->pdata[at], value);
        else
            write_empty(out, type, value);
    }
    for (guint at = 0; at < function->globals->len; at++) {
        const Function *global = function_global(function, at);
        RuntimeValue value = {.is_reported = true,
                              .is_public = global->visibility == FUNCTION_PUBLIC,
                              .buffer_bytes = -1};
        if (function->argument_count + at < call->arguments->len)
            write_value(out, call->arguments->pdata[function->argument_count + at], value);
        else
            write_empty(out, function_type(global, 0), value);
    }
}

/* A loop that the compile has made parallel must do in any order. */
static uint32_t order_of(const Harness *harness, const Function *function, const JobCall *call) {
    return harness->role == EXECUTOR_ORIGINAL || (function->traits & OP_MAY_RACE)
               ? call->order
               : 1 + (call->seed % COMPILED_ORDERS);
}

static RuntimeAnswers answers_for(const Function *function) {
    if (!function->calls_in_any_order)
        return RUNTIME_BY_TURN;
    return function->traits & OP_ROUNDS_FREELY ? RUNTIME_BY_INTEGERS : RUNTIME_BY_NUMBERS;
}

GString *harness_write_calls(const Harness *harness) {
    GString *out = g_string_new("");
    for (guint i = 0; i < harness->entries->len; i++) {
        const HarnessEntry *entry = harness_entry(harness, i);
        const Function *function = entry->job->function;
        bool is_alone = !entry->is_bound && program_has_state(harness->program, function);
        for (guint n = entry->first; n < entry->first + entry->count; n++) {
            const JobCall *call = job_call(entry->job, n);
            RuntimeCall head = {.wrapper = i,
                                .call = n,
                                .value_count = function->types->len + function->globals->len,
                                .is_original = harness->role == EXECUTOR_ORIGINAL,
                                .is_alone = is_alone,
                                .is_second = job_call_is_second(function, call),
                                .order = order_of(harness, function, call),
                                .rounding = call->rounding,
                                .part = function->has_runtime ? call->seed : 0,
                                .seed = call->seed,
                                .answers = answers_for(function),
                                .microseconds = call->microseconds};
            write_call(out, head, function, call);
            head.is_repeat = true;
            head.order += !head.order;
            /* Where one lowering reuses a buffer, another may show that it was never set. */
            if (head.is_original || harness->role == EXECUTOR_OTHERWISE)
                write_call(out, head, function, call);
        }
    }
    return out;
}

/* NULL if `rest` is shorter. */
static const char *take(IrSlice *rest, int64_t size) {
    if (size < 0 || (size_t)size > rest->size)
        return NULL;
    *rest = (IrSlice){rest->data + size, rest->size - (size_t)size};
    return rest->data - size;
}

static bool take_into(IrSlice *rest, void *data, size_t size) {
    const char *start = take(rest, (int64_t)size);
    return start && memcpy(data, start, size);
}

static bool read_value(GPtrArray *values, const ValueType *type, bool has_sizes, IrSlice *rest) {
    Value *value = value_new(type);
    g_ptr_array_add(values, value);
    memcpy(value->slot.dimensions, type->sizes, sizeof type->sizes);
    int64_t bytes = 0;
    const char *elements =
        take_into(rest, value->slot.dimensions, has_sizes ? type->rank * sizeof(int64_t) : 0) &&
                take_into(rest, &value->skipped, sizeof value->skipped) &&
                take_into(rest, &bytes, sizeof bytes)
            ? take(rest, bytes)
            : NULL;
    if (elements)
        g_byte_array_append(value->elements, (const guint8 *)elements, (guint)bytes);
    return elements != NULL;
}

static void read_passed(Outcome *outcome, const Harness *harness, const Function *function,
                        IrSlice rest) {
    outcome->lacks_calls = rest.size >= RUNTIME_MAX_PASSED_BYTES;
    for (uint64_t number;
         take_into(&rest, &number, sizeof number) && number < harness->externals->len;) {
        const Function *external = harness->externals->pdata[number];
        GPtrArray *arguments = outcome_add_call(outcome, external);
        GPtrArray *globals = g_ptr_array_new_with_free_func(value_free);
        bool is_whole = true;
        for (guint i = 0; !function->calls_in_any_order && i < function_public_globals(function);
             i++)
            is_whole &=
                read_value(globals, function_type(function_global(function, i), 0), true, &rest);
        for (guint i = 0; i < external->argument_count; i++) {
            const ValueType *type = function_type(external, i);
            is_whole &= read_value(arguments, type, value_is_buffer(type), &rest);
        }
        g_ptr_array_extend_and_steal(arguments, globals);
        outcome->ending = is_whole ? outcome->ending : RUNTIME_TOO_LARGE;
    }
}

static void read_values(Outcome *outcome, const Function *function, IrSlice rest) {
    bool is_whole = true;
    for (guint i = 0; i < function->types->len; i++)
        if (outcome_includes(function, i))
            is_whole &= read_value(outcome->values, function_type(function, i), true, &rest);
    for (guint i = 0; i < function->globals->len; i++)
        is_whole &= read_value(outcome->globals, function_type(function_global(function, i), 0),
                               true, &rest);
    outcome->ending = is_whole ? outcome->ending : RUNTIME_TOO_LARGE;
}

/* A function with no body may be given a buffer to fill, so what it is passed need not be stable.
 * Nor need an element that is never set, as long as nothing is computed from it. */
static void hold_against_repeat(const Function *function, const JobCall *call, Outcome *again) {
    Outcome *outcome = call->outcome;
    if (again->ending == RUNTIME_TIMED_OUT || again->ending == RUNTIME_TOO_LARGE) {
        outcome->ending = again->ending;
        return;
    }
    Standard standard = {.function = function,
                         .arguments = call->arguments,
                         .outcome = outcome,
                         .is_for_repeat = true};
    g_autoptr(Difference) difference = compare_outcomes(&standard, again);
    if (difference && g_str_equal(difference->part, COMPARE_CALL)) {
        outcome->passes_garbage = true;
        difference_free(difference);
        difference = compare_outcomes(&standard, again);
    }
    if (difference) {
        outcome->leaves_garbage = true;
        difference_free(difference);
        difference = compare_outcomes(&standard, again);
    }
    if (difference)
        outcome->ending = RUNTIME_UNSTABLE;
}

void harness_read_results(const Harness *harness, IrSlice results, bool counts_leaks) {
    for (RuntimeResult head; take_into(&results, &head, sizeof head);) {
        const char *printed = take(&results, head.printed_bytes);
        const char *passed = take(&results, head.passed_bytes);
        const char *values = take(&results, head.value_bytes);
        if (!printed || !passed || !values || head.wrapper >= harness->entries->len)
            return;
        const Job *job = harness_entry(harness, head.wrapper)->job;
        if (head.call >= job->calls->len)
            return;
        JobCall *call = job_call(job, head.call);
        Outcome *outcome = head.is_repeat ? outcome_new() : call->outcome;
        outcome->ending = (RuntimeEnding)head.ending;
        outcome->signal = (int)head.signal;
        outcome->made_poison = head.made_poison;
        outcome->was_reordered = head.was_reordered;
        outcome->shared_results = ~head.own_buffers;
        outcome->microseconds = head.microseconds;
        outcome->leaked_buffers = counts_leaks ? head.leaked_buffers : -1;
        g_free(outcome->printed);
        outcome->printed = g_utf8_make_valid(printed, head.printed_bytes);
        if (outcome->ending == RUNTIME_RETURNED) {
            read_passed(outcome, harness, job->function,
                        (IrSlice){passed, (size_t)head.passed_bytes});
            read_values(outcome, job->function, (IrSlice){values, (size_t)head.value_bytes});
        }
        if (head.is_repeat && outcome_is_defined(call->outcome))
            hold_against_repeat(job->function, call, outcome);
        if (head.is_repeat)
            outcome_free(outcome);
    }
}

bool harness_attach(const Harness *harness, GString *lowered, GError **error) {
    const char *end = g_strrstr(lowered->str, "\n}\n");
    if (!end)
        return error_fail(error, "the lowering printed no valid module");
    g_auto(Emitter) emitter;
    emit_init(&emitter, ir_builder_new());
    wrapper_add_all(&emitter, harness, lowered->str);
    g_autoptr(GString) code = g_string_new("\n");
    for (const IrOp *root = ir_first_root(emitter.ir); root; root = root->next) {
        g_autoptr(GString) text = ir_text(emitter.ir, root, true, NULL, NULL);
        g_string_append(code, text->str);
    }
    g_string_insert(lowered, end - lowered->str, code->str);
    return true;
}
