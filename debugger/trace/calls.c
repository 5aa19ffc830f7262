/* The last calls and casts of code that has symbols and no line tables. */
#include "debugger/native/names.h"
#include "debugger/trace/decision.h"

/* Each look-up reads a whole symbol table. */
enum { MOST_CALLS = 6, MOST_LOOK_UPS = 200 };

static void clear_call(void *call) {
    g_free(((DecisionCall *)call)->name);
    g_free(((DecisionCall *)call)->answer);
}

static GArray *calls_new(void) {
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(DecisionCall));
    g_array_set_clear_func(calls, clear_call);
    return calls;
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* A symbol does not give a return type, so only MLIR's habits of naming can tell it. */
static char *answer_of(const BacktraceFrame *callee, uint64_t result) {
    g_autofree char *name = native_last_name(callee->function);
    if (matches("^((is|has|can|are)[A-Z]\\w*|isa|classof|match|matchPattern)$", name) &&
        (uint8_t)result <= 1)
        return g_strdup((uint8_t)result ? "true" : "false");
    if (matches("^get(Num[A-Z]\\w*|\\w*Width)$", name) && (uint32_t)result <= UINT16_MAX)
        return g_strdup_printf("%u", (uint32_t)result);
    return !result && matches("^get\\w*(Op|Predecessor|Type|Attr)$", name) ? g_strdup("null")
                                                                           : NULL;
}

static DecisionCall describe_call(const PathPoint *point) {
    const BacktraceFrame *callee = path_frame(point, point->frames->len - 1);
    const char *hook = "irstep::hook::";
    size_t skipped = g_str_has_prefix(callee->function, hook) ? strlen(hook) : 0;
    return (DecisionCall){g_strdup(callee->function + skipped), false,
                          answer_of(callee, point->result)};
}

/* Memory, containers and messages tell nothing of the IR. */
static bool is_telling(const PathPoint *point) {
    const BacktraceFrame *callee = path_frame(point, point->frames->len - 1);
    return point->is_call && !point->is_entered && *callee->function && !path_is_clean_up(callee) &&
           !strstr(callee->binary, "/libc.so") &&
           !matches(
               "^(_|std::|operator new|llvm::(Small|Dense|allocate|Twine|raw_))|Adaptor(Base)?$|"
               "TypeIDResolver|notifyMatchFailure|Listener::|getODS|getNextResultAtOffset|::"
               "getContext$|Range:"
               ":\\w+Range$|Range::\\w+_(base|"
               "iterator)$",
               callee->function);
}

/* The class whose TypeID is at `address`, or NULL. An inlined isa or dyn_cast compares with that.
 */
static char *class_at(Live *live, uint64_t address) {
    uint64_t offset;
    NativeBinary *binary = live_binary_at(live, address, &offset);
    const char *symbol = binary ? native_binary_symbol(binary, offset) : NULL;
    g_autofree char *name = native_readable_name(symbol ? symbol : "");
    g_auto(GStrv) parts = g_regex_split_simple("^mlir::detail::TypeIDResolver<(?!void,)([\\w:]+)",
                                               name, G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 ? g_strdup(parts[1]) : NULL;
}

static void prepend(GArray *calls, DecisionCall call) {
    const DecisionCall *next = calls->len ? &g_array_index(calls, DecisionCall, 0) : NULL;
    if (call.name &&
        !(next && g_strcmp0(next->answer, call.answer) == 0 && g_str_equal(next->name, call.name)))
        g_array_prepend_val(calls, call);
    else
        clear_call(&call);
}

/* Its work before and after the user's function is the driver's. */
static bool is_in_driver(const PathPoint *point) {
    const char *function = path_frame(point, point->real_frame)->function;
    return g_str_equal(function, "mlir::ConversionPattern::matchAndRewrite") ||
           g_str_has_prefix(function, "mlir::ConversionTarget::");
}

GArray *decision_calls(const Path *path, Live *live) {
    GArray *calls = calls_new();
    unsigned look_ups = 0;
    for (guint i = path->points->len; i-- > 0 && calls->len < MOST_CALLS;) {
        const PathPoint *point = &g_array_index(path->points, PathPoint, i);
        if (is_in_driver(point))
            continue;
        if (is_telling(point))
            prepend(calls, describe_call(point));
        if (!point->globals[0] || look_ups++ >= MOST_LOOK_UPS)
            continue;
        char *name = class_at(live, point->globals[0]);
        prepend(calls, (DecisionCall){name ? name : class_at(live, point->globals[1]), true, NULL});
    }
    return calls;
}

GArray *decision_call_alone(const PathPoint *last_call) {
    GArray *calls = calls_new();
    if (last_call && *path_frame(last_call, last_call->frames->len - 1)->function)
        prepend(calls, describe_call(last_call));
    return calls;
}
