/* The last calls and casts of code that has symbols and no line tables. */
#include "debugger/native/names.h"
#include "debugger/trace/decision.h"

/* Each look-up reads a whole symbol table. */
enum { MOST_CALLS = 6, MOST_LOOK_UPS = 200 };

static void clear_call(void *call) {
    g_free(((DecisionCall *)call)->name);
    g_free(((DecisionCall *)call)->answer);
    g_free(((DecisionCall *)call)->helper);
}

static GArray *calls_new(void) {
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(DecisionCall));
    g_array_set_clear_func(calls, clear_call);
    return calls;
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* A symbol does not give a return type, so only the caller's test or MLIR's habits of naming can
 * tell it. */
static char *answer_of(const BacktraceFrame *callee, const PathPoint *point) {
    ResultTest test = point->test;
    uint64_t result = point->result;
    if (test.kind == RESULT_FLAG && test.byte <= 1)
        return g_strdup(test.byte ? "true" : "false");
    if (test.kind == RESULT_OPTIONAL && test.byte <= 1)
        return g_strdup(test.byte ? "a value" : "nothing");
    g_autofree char *name = native_last_name(callee->function);
    if (matches("^((is|has|can|are)[A-Z]\\w*|isa|classof|match|matchPattern)$", name) &&
        (uint8_t)result <= 1)
        return g_strdup((uint8_t)result ? "true" : "false");
    if (matches("^get(Num[A-Z]\\w*|\\w*Width)$", name) && (uint32_t)result <= UINT16_MAX)
        return g_strdup_printf("%u", (uint32_t)result);
    /* An ArrayRef has its size in its second word. */
    if (matches("^mlir::\\w+Type::getShape$", callee->function) &&
        point->second_result <= UINT8_MAX)
        return g_strdup_printf("rank %u", (unsigned)point->second_result);
    return !result && matches("^get\\w*(Op|Predecessor|Type|Attr)$", name) ? g_strdup("null")
                                                                           : NULL;
}

static char *helper_name(const PathPoint *point) {
    const BacktraceFrame *helper = path_helper(point);
    return helper ? g_strdup(helper->function) : NULL;
}

static DecisionCall describe_call(const PathPoint *point) {
    const BacktraceFrame *callee = path_frame(point, point->frames->len - 1);
    const char *hook = "irstep::hook::";
    size_t skipped = g_str_has_prefix(callee->function, hook) ? strlen(hook) : 0;
    return (DecisionCall){g_strdup(callee->function + skipped), false, answer_of(callee, point),
                          helper_name(point)};
}

static bool enters_helper(const PathPoint *point) {
    return point->is_entered && !path_helper(point) && path_helper(point + 1);
}

/* Memory, containers and messages tell nothing of the IR. */
static bool is_telling(const PathPoint *point) {
    static const char UNTELLING[] =
        "^(_|std::|operator new|llvm::(?!AP))|Adaptor(Base)?$|::Affine\\w+Expr::Affine|"
        "TypeIDResolver|notifyMatchFailure|Listener::|getODS|getNextResultAtOffset|::getContext$|"
        "Range::\\w+Range$|Range::\\w+_(base|iterator)$";
    const BacktraceFrame *callee = path_frame(point, point->frames->len - 1);
    return point->is_call && (!point->is_entered || enters_helper(point)) && *callee->function &&
           !path_is_clean_up(callee) && !strstr(callee->binary, "/libc.so") &&
           !matches(UNTELLING, callee->function);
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

/* Only a helper that came last is looked into. It is listed after its own calls, as it ended. */
GArray *decision_calls(const Path *path, Live *live) {
    GArray *calls = calls_new();
    unsigned look_ups = 0;
    bool shows_helper = true;
    for (guint i = path->points->len; i-- > 0;) {
        const PathPoint *point = &g_array_index(path->points, PathPoint, i);
        bool is_inner = path_helper(point) != NULL;
        if (shows_helper && enters_helper(point)) {
            g_array_append_vals(calls, (DecisionCall[]){describe_call(point)}, 1);
            shows_helper = false;
            continue;
        }
        if (is_in_driver(point) || calls->len >= MOST_CALLS || (is_inner && !shows_helper))
            continue;
        if (is_telling(point))
            prepend(calls, describe_call(point));
        if (point->globals[0] && look_ups++ < MOST_LOOK_UPS) {
            char *name = class_at(live, point->globals[0]);
            prepend(calls, (DecisionCall){name ? name : class_at(live, point->globals[1]), true,
                                          NULL, helper_name(point)});
        }
        shows_helper &= is_inner || !calls->len;
    }
    return calls;
}

bool decision_lacks_operand_type(const Path *path) {
    for (guint i = 0; i < path->points->len; i++) {
        const PathPoint *point = &g_array_index(path->points, PathPoint, i);
        if (point->is_call && is_in_driver(point) && (uint8_t)point->result == 0 &&
            path_is_named(path_frame(point, point->frames->len - 1), " remapValues "))
            return true;
    }
    return false;
}

GArray *decision_call_alone(const PathPoint *last_call) {
    GArray *calls = calls_new();
    if (last_call && *path_frame(last_call, last_call->frames->len - 1)->function)
        prepend(calls, describe_call(last_call));
    return calls;
}
