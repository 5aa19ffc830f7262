#include "debugger/execute/harness.h"

#include "debugger/execute/arguments.h"
#include "debugger/execute/wrapper.h"

/* The runtime has its own of each, with "irstep_" before the name. */
static const char *const REPLACED[] = {"malloc",   "aligned_alloc", "free",   "abort",
                                       "printF32", "printF64",      "rtclock"};

static void write_value(GString *out, const Value *value, bool is_reported,
                        bool is_made_by_callee) {
    unsigned bytes = value_element_bytes(value->type);
    RuntimeValue head = {.rank = value->type->rank,
                         .element_bytes = bytes,
                         .pool_count = value_stored_count(value),
                         .is_reported = is_reported,
                         .buffer_bytes = is_made_by_callee ? -1 : arguments_extent(value) * bytes,
                         .slot = value->slot};
    g_string_append_len(out, (const char *)&head, sizeof head);
    if (value->elements->len)
        g_string_append_len(out, (const char *)value->elements->data, value->elements->len);
}

static void write_result(GString *out, const ValueType *type) {
    Value *value = value_new(type);
    if (!value_is_buffer(type)) {
        memcpy(value->slot.dimensions, type->sizes, sizeof type->sizes);
        arguments_pack(value);
    }
    write_value(out, value, true, value_is_buffer(type));
    value_free(value);
}

GString *harness_write_calls(Job *const *jobs, guint count, bool is_guarded) {
    GString *out = g_string_new("");
    for (guint i = 0; i < count; i++) {
        const Function *function = jobs[i]->function;
        for (guint n = 0; n < jobs[i]->calls->len; n++) {
            const JobCall *call = job_call(jobs[i], n);
            RuntimeCall head = {i, function->types->len, is_guarded,
                                is_guarded && (function->has_memory || !function->argument_count),
                                call->microseconds};
            g_string_append_len(out, (const char *)&head, sizeof head);
            for (guint at = 0; at < function->argument_count; at++)
                write_value(out, call->arguments->pdata[at], outcome_includes(function, at), false);
            for (guint at = function->argument_count; at < function->types->len; at++)
                write_result(out, function_type(function, at));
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

static bool read_value(Outcome *outcome, const ValueType *type, IrSlice *rest) {
    Value *value = value_new(type);
    g_ptr_array_add(outcome->values, value);
    const char *sizes = take(rest, (int64_t)(type->rank * sizeof(int64_t)));
    if (!sizes)
        return false;
    memcpy(value->slot.dimensions, sizes, type->rank * sizeof(int64_t));
    int64_t bytes = MIN(value_count(value), RUNTIME_MAX_ELEMENTS) * value_element_bytes(type);
    const char *elements = take(rest, bytes);
    if (elements)
        g_byte_array_append(value->elements, (const guint8 *)elements, (guint)bytes);
    return elements != NULL;
}

static void read_outcome(Outcome *outcome, const Function *function, const RuntimeResult *head,
                         const char *printed, IrSlice values) {
    outcome->ending = (RuntimeEnding)head->ending;
    outcome->signal = (int)head->signal;
    outcome->microseconds = head->microseconds;
    g_free(outcome->printed);
    outcome->printed = g_utf8_make_valid(printed, head->printed_bytes);
    for (guint i = 0; outcome->ending == RUNTIME_RETURNED && i < function->types->len; i++)
        if (outcome_includes(function, i) &&
            !read_value(outcome, function_type(function, i), &values))
            outcome->ending = RUNTIME_TOO_LARGE;
}

void harness_read_results(Job *const *jobs, guint count, IrSlice results) {
    RuntimeResult head;
    for (const char *start; (start = take(&results, sizeof head));) {
        memcpy(&head, start, sizeof head);
        const char *printed = take(&results, head.printed_bytes);
        const char *values = take(&results, head.value_bytes);
        if (!printed || !values || head.function >= count ||
            head.call >= jobs[head.function]->calls->len)
            return;
        const Job *job = jobs[head.function];
        read_outcome(job_call(job, head.call)->outcome, job->function, &head, printed,
                     (IrSlice){values, (size_t)head.value_bytes});
    }
}

bool harness_attach(GString *lowered, Job *const *jobs, guint count, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(REPLACED); i++) {
        g_autofree char *usual = g_strdup_printf("@%s(", REPLACED[i]);
        g_autofree char *own = g_strdup_printf("@irstep_%s(", REPLACED[i]);
        g_string_replace(lowered, usual, own, 0);
    }
    const char *end = g_strrstr(lowered->str, "\n}\n");
    if (!end)
        return error_fail(error, "the lowering printed no module");
    g_autoptr(GString) code = g_string_new("\n");
    for (guint i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("irstep.call.%u", i);
        wrapper_write(code, name, jobs[i]->function);
    }
    g_string_append(code,
                    "llvm.func @irstep_run(i64, !llvm.ptr)\nllvm.func @" HARNESS_ENTRY "() {\n");
    for (guint i = 0; i < count; i++)
        g_string_append_printf(code,
                               "%%n%u = llvm.mlir.constant(%u : i64) : i64\n"
                               "%%f%u = llvm.mlir.addressof @irstep.call.%u : !llvm.ptr\n"
                               "llvm.call @irstep_run(%%n%u, %%f%u) : (i64, !llvm.ptr) -> ()\n",
                               i, i, i, i, i, i);
    g_string_append(code, "llvm.return\n}");
    g_string_insert(lowered, end - lowered->str, code->str);
    return true;
}
