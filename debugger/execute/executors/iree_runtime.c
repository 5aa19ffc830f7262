#include "debugger/execute/executors/iree_runtime.h"

#include "ir/error.h"

#include <inttypes.h>
#include <signal.h>

#define PROGRAM "iree-run-module"

enum { START_SECONDS = 15 };

/* What a wheel puts beside the compiler is a script that takes longer to start than most calls do,
 * and hides the signal of a crash. */
static const char *const PLACES[] = {"../lib/python3*/*-packages/iree/_runtime_libs/" PROGRAM,
                                     "../../_runtime_libs/" PROGRAM, PROGRAM};

char *iree_runtime_find(const char *compiler, GError **error) {
    char *path = NULL;
    for (size_t i = 0; !path && i < G_N_ELEMENTS(PLACES); i++)
        path = scratch_find_beside(compiler, PLACES[i]);
    if (!path)
        error_fail(error,
                   "running what IREE compiles needs " PROGRAM ", which is not beside %s; "
                   "install iree-base-runtime of the same version",
                   compiler);
    return path;
}

static bool can_pass(const ValueType *type) {
    return type->shape == VALUE_TENSOR
               ? !type->is_sparse && !value_is_index(type) &&
                     (type->bits == 1 || !value_is_packed_in_vectors(type))
               : type->shape == VALUE_SCALAR && type->bits >= VALUE_WORD_BITS / 2 &&
                     !type->is_complex && !value_is_index(type);
}

static char *file_of(guint position) {
    return g_strdup_printf("%u.bin", position);
}

static bool add_input(const IreeRuntime *runtime, const Value *value, guint position,
                      GStrvBuilder *words, GError **error) {
    const ValueType *type = value->type;
    g_autoptr(GString) flag = g_string_new("--input=");
    g_autoptr(GString) contents = g_string_new("");
    g_autofree char *file = file_of(position);
    for (unsigned i = 0; i < type->rank; i++)
        g_string_append_printf(flag, "%" PRId64 "x", value->slot.dimensions[i]);
    if (!type->shape)
        value_print_element(value, 0, flag);
    else if (type->is_complex)
        g_string_append_printf(flag, "cf%u=@%s", 2 * type->bits, file);
    else
        g_string_append_printf(flag, "%s=@%s", type->element, file);
    g_strv_builder_add(words, flag->str);
    size_t size = (size_t)value_count(value) * value_element_bytes(type);
    while (contents->len < size)
        g_string_append_len(contents, (const char *)value->elements->data, value->elements->len);
    return scratch_write(runtime->scratch, file, (IrSlice){contents->str, size}, error);
}

static Trial *start(const IreeRuntime *runtime, const Function *function, const JobCall *call,
                    bool wants_shapes, GError **error) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *module = g_strconcat("--module=", runtime->module, NULL);
    g_autofree char *device = g_strconcat("--device=", runtime->driver, NULL);
    g_autofree char *name = g_strconcat("--function=", function->name, NULL);
    g_strv_builder_add_many(words, runtime->program, module, device, name,
                            "--output_max_element_count=0", NULL);
    for (guint i = 0; i < function->argument_count; i++)
        if (!add_input(runtime, call->arguments->pdata[i], i, words, error))
            return NULL;
    for (guint i = function->argument_count; !wants_shapes && i < function->types->len; i++) {
        g_autofree char *file = file_of(i);
        g_autofree char *flag = g_strconcat("--output=@", file, NULL);
        g_strv_builder_add(words, flag);
    }
    g_auto(GStrv) command = g_strv_builder_end(words);
    TrialPlan plan = {.command = command,
                      .seconds = START_SECONDS + ((double)call->microseconds / G_USEC_PER_SEC)};
    Trial *trial = scratch_run(runtime->scratch, plan, ir_slice(""));
    if (!trial)
        error_fail(error, "interrupted");
    return trial;
}

/* `printed` has "result[1]: hal.buffer_view", and on the next line "4x3xf32=...". */
static bool read_shape(const char *printed, guint result, Value *value) {
    g_autofree char *heading = g_strdup_printf("result[%u]: hal.buffer_view\n", result);
    char *rest = strstr(printed, heading);
    rest = rest ? rest + strlen(heading) : NULL;
    for (unsigned i = 0; rest && i < value->type->rank; i++) {
        value->slot.dimensions[i] = g_ascii_strtoll(rest, &rest, 10);
        rest = *rest == 'x' ? rest + 1 : NULL;
    }
    return rest != NULL;
}

static bool read_results(const IreeRuntime *runtime, const Function *function, const JobCall *call,
                         GError **error) {
    g_autoptr(Trial) shapes = NULL;
    g_autoptr(GString) contents = g_string_new("");
    for (guint i = function->argument_count; i < function->types->len; i++) {
        guint result = i - function->argument_count;
        const ValueType *type = function_type(function, i);
        Value *value = value_new(type);
        g_ptr_array_add(call->outcome->values, value);
        memcpy(value->slot.dimensions, type->sizes, type->rank * sizeof *type->sizes);
        bool is_dynamic = value_type_count(type) == VALUE_DYNAMIC;
        g_autofree char *file = file_of(i);
        if (!scratch_read(runtime->scratch, file, contents, error) ||
            (is_dynamic && !shapes && !(shapes = start(runtime, function, call, true, error))))
            return false;
        if (is_dynamic && (shapes->error || !read_shape(shapes->output->str, result, value)))
            return error_fail(error, PROGRAM " does not tell the shape of result %u", result);
        size_t bytes = value_element_bytes(type);
        if (contents->len != (size_t)value_count(value) * bytes)
            return error_fail(error, "IREE has changed the type of result %u", result);
        g_byte_array_append(value->elements, (const guint8 *)contents->str,
                            (guint)MIN(contents->len, RUNTIME_MAX_ELEMENTS * bytes));
    }
    return true;
}

/* Its message has the place in IREE's source, a status, and the cause, between semicolons. */
static bool read_refusal(const Trial *trial, Outcome *outcome, GError **error) {
    const char *text = trial->errors->str;
    if (strstr(text, "RESOURCE_EXHAUSTED;")) {
        outcome->ending = RUNTIME_TOO_LARGE;
        return true;
    }
    if (strstr(text, "OUT_OF_RANGE;") && strstr(text, "invoking function")) {
        outcome->ending = RUNTIME_ABORTED;
        return true;
    }
    g_auto(GStrv) parts = g_strsplit_set(text, ";\n", 3);
    return g_strv_length(parts) < 3
               ? scratch_fail(trial, PROGRAM " cannot run it", error)
               : error_fail(error, PROGRAM " cannot run it: %.*s",
                            (int)strcspn(g_strchug(parts[2]), ";\n"), parts[2]);
}

static bool make_call(const IreeRuntime *runtime, const Function *function, const JobCall *call,
                      GError **error) {
    Outcome *outcome = call->outcome;
    gint64 began = g_get_monotonic_time();
    g_autoptr(Trial) trial = start(runtime, function, call, false, error);
    if (!trial || trial->error)
        return trial && scratch_fail(trial, PROGRAM " does not start", error);
    outcome->microseconds = g_get_monotonic_time() - began;
    if (trial->status == HISTORY_SIGNAL_STATUS + SIGILL)
        return error_fail(error, "it has an instruction that this processor lacks");
    if (trial->status > HISTORY_SIGNAL_STATUS) {
        outcome->ending = trial->timed_out ? RUNTIME_TIMED_OUT : RUNTIME_CRASHED;
        outcome->signal = trial->status - HISTORY_SIGNAL_STATUS;
        return true;
    }
    if (trial->status)
        return read_refusal(trial, outcome, error);
    outcome->ending = RUNTIME_RETURNED;
    return read_results(runtime, function, call, error);
}

bool iree_runtime_call(const IreeRuntime *runtime, const Job *job, GError **error) {
    const Function *function = job->function;
    for (guint i = 0; i < function->types->len; i++) {
        const ValueType *type = function_type(function, i);
        g_autofree char *text = value_type_text(type, type->element);
        if (!can_pass(type))
            return error_fail(error, PROGRAM " has no values of the type %s", text);
    }
    for (guint i = 0; i < job->calls->len; i++) {
        if (!make_call(runtime, function, job_call(job, i), error))
            return false;
        if (job_call(job, i)->outcome->ending == RUNTIME_TIMED_OUT)
            break;
    }
    return true;
}
