#include "debugger/trace/path.h"

#include "debugger/native/names.h"

/* In instructions. A helper that takes longer counts as library code. */
enum { MOST_STEPS = 200000, MOST_HELPER_STEPS = 20000, MOST_STUB_STEPS = 1000, MOST_DEPTH = 64 };

typedef struct {
    Path *path;
    Tracee *tracee;
    Live *live;
    unsigned steps;
} Walk;

/* A call that is being followed. */
typedef struct {
    TraceeReturn back;
    uint64_t stack;         /* at its first instruction */
    const GPtrArray *outer; /* the frames that led to it */
    guint outer_count;
    unsigned last_step, depth;
} Callee;

static const BacktraceFrame UNKNOWN = {"", "", 0, "", 0, false};

bool path_is_own(const BacktraceFrame *frame) {
    return *frame->file && !native_is_library(frame) && !native_is_probe(frame);
}

guint path_own_level(const PathPoint *point) {
    guint level = 0;
    while (level < point->frames->len && !path_is_own(path_frame(point, level)))
        level++;
    return level;
}

bool path_is_named(const BacktraceFrame *frame, const char *names) {
    g_autofree char *name = native_last_name(frame->function);
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    return strstr(names, word) != NULL;
}

bool path_is_clean_up(const BacktraceFrame *frame) {
    return strchr(frame->function, '~') || g_str_has_prefix(frame->function, "operator delete") ||
           path_is_named(frame, " free cfree deallocate_buffer ");
}

static void clear_point(void *point) {
    g_ptr_array_unref(((PathPoint *)point)->frames);
}

void path_clear(Path *path) {
    g_clear_pointer(&path->points, g_array_unref);
}

static uint64_t here(const Walk *walk) {
    return TRACEE_REGISTER(walk->tracee, program_counter);
}

static const GArray *frames_at(const Walk *walk, uint64_t address) {
    uint64_t offset;
    NativeBinary *binary = live_binary_at(walk->live, address, &offset);
    return binary ? native_binary_frames(binary, offset) : NULL;
}

static const BacktraceFrame *function_at(const Walk *walk, uint64_t address) {
    const GArray *frames = frames_at(walk, address);
    return frames ? &g_array_index(frames, BacktraceFrame, frames->len - 1) : &UNKNOWN;
}

static bool is_in_stub(const Walk *walk) {
    uint64_t offset;
    NativeBinary *binary = live_binary_at(walk->live, here(walk), &offset);
    return binary && native_binary_is_stub(binary, offset);
}

static void read_code(const Walk *walk, uint64_t words[2]) {
    words[0] = tracee_word(walk->tracee, here(walk));
    words[1] = tracee_word(walk->tracee, here(walk) + sizeof *words);
}

/* The call at that point has just returned. */
static bool note_result(const Walk *walk, guint index) {
    PathPoint *call = &g_array_index(walk->path->points, PathPoint, index);
    uint64_t words[2];
    read_code(walk, words);
    call->result = TRACEE_REGISTER(walk->tracee, result);
    call->second_result = TRACEE_REGISTER(walk->tracee, second_result);
    call->test =
        walk->tracee->processor->result_test((const uint8_t *)words, walk->tracee->registers);
    if (call->test.address)
        call->test.byte = (uint8_t)tracee_word(walk->tracee, call->test.address);
    return true;
}

/* Runs one instruction. `globals` may be NULL. */
static bool step(Walk *walk, Instruction *instruction, uint64_t *globals) {
    Tracee *tracee = walk->tracee;
    uint64_t address = here(walk);
    uint64_t words[2];
    read_code(walk, words);
    const uint8_t *code = (const uint8_t *)words;
    *instruction = tracee->processor->decode(code);
    if (++walk->steps > MOST_STEPS || !tracee_step(tracee))
        return false;
    if (globals && instruction->kind == INSTRUCTION_PLAIN &&
        (globals[0] = tracee->processor->global(code, address, tracee->registers)))
        globals[1] = tracee_word(tracee, globals[0]);
    return true;
}

/* Goes through the linker's stub, which may have the function looked up first. */
static bool leave_stub(Walk *walk, uint64_t stack) {
    Instruction last = {INSTRUCTION_JUMP, false};
    for (unsigned left = MOST_STUB_STEPS; left; left--) {
        if (last.kind == INSTRUCTION_JUMP &&
            TRACEE_REGISTER(walk->tracee, stack_pointer) == stack && !is_in_stub(walk))
            return true;
        if (!step(walk, &last, NULL) || (last.kind == INSTRUCTION_CALL &&
                                         !tracee_finish(walk->tracee, tracee_return(walk->tracee))))
            return false;
    }
    return false;
}

/* A free function that does a pattern's work for it, and is no mere question. */
static bool is_helper(const BacktraceFrame *frame) {
    return !*frame->file &&
           g_regex_match_simple("^(?!llvm::|std::|mlir::(detail::|get))([a-z_]+::)*"
                                "(?!is|has|match)[a-z]+[A-Z]\\w*$",
                                frame->function, G_REGEX_RAW, 0);
}

static const BacktraceFrame *helper_among(const PathPoint *point, guint count) {
    for (guint level = 0; level < count; level++)
        if (is_helper(path_frame(point, level)))
            return path_frame(point, level);
    return NULL;
}

const BacktraceFrame *path_helper(const PathPoint *point) {
    return helper_among(point, point->frames->len - point->is_call);
}

/* Until the user's code is reached, the way leads through MLIR's wrappers. With no line tables it
 * is never known to be reached, and functions with no symbol count as part of their caller. */
static bool is_worth_entering(const PathPoint *call, const BacktraceFrame *callee,
                              Instruction instruction) {
    static const char WRAPPERS[] = " matchAndRewrite dispatchTo1To1 fold foldHook CallImpl _FUN"
                                   " foldSingleResultHook operator() _M_invoke __invoke __invoke_r"
                                   " __invoke_impl __call ";
    if (callee == &UNKNOWN || native_is_probe(callee) || path_is_clean_up(callee) ||
        strstr(callee->binary, "/libc.so"))
        return false;
    if (path_is_own(callee) || path_own_level(call) < call->frames->len)
        return path_is_own(callee);
    if (is_helper(callee))
        return !helper_among(call, call->frames->len);
    return !*callee->function || path_is_named(callee, WRAPPERS) ||
           (instruction.is_virtual &&
            (instruction.kind == INSTRUCTION_JUMP || native_is_matcher(callee->function)));
}

static PathPoint *add_point(Walk *walk, const Callee *callee) {
    GArray *points = walk->path->points;
    PathPoint point = {.frames = g_ptr_array_new(), .real_frame = callee->outer_count};
    for (guint i = 0; i < callee->outer_count; i++)
        g_ptr_array_add(point.frames, callee->outer->pdata[i]);
    const GArray *frames = frames_at(walk, here(walk));
    for (guint i = frames ? frames->len : 1; i-- > 0;)
        g_ptr_array_add(point.frames,
                        frames ? &g_array_index(frames, BacktraceFrame, i) : (void *)&UNKNOWN);
    g_array_append_val(points, point);
    return &g_array_index(points, PathPoint, points->len - 1);
}

static bool follow(Walk *walk, const Callee *callee);

/* The last point has just led to a function's first instruction. */
static bool follow_call(Walk *walk, const Callee *caller, Instruction instruction) {
    GArray *points = walk->path->points;
    guint index = points->len - 1;
    PathPoint *call = &g_array_index(points, PathPoint, index);
    Callee callee = {tracee_return(walk->tracee),
                     TRACEE_REGISTER(walk->tracee, stack_pointer),
                     call->frames,
                     call->frames->len,
                     caller->last_step,
                     caller->depth + 1};
    if (!leave_stub(walk, callee.stack))
        return false;
    const BacktraceFrame *function = function_at(walk, here(walk));
    if (path_own_level(call) < call->frames->len || is_helper(function))
        callee.last_step = MIN(callee.last_step, walk->steps + MOST_HELPER_STEPS);
    walk->path->has_virtual_call |= instruction.is_virtual;
    call->is_call = true;
    call->is_entered = callee.depth < MOST_DEPTH && is_worth_entering(call, function, instruction);
    g_ptr_array_add(call->frames, (void *)function);
    if (call->is_entered && follow(walk, &callee))
        return note_result(walk, index);
    /* Only the outermost helper that has taken too long is run to its end. */
    if (g_array_index(points, PathPoint, index).is_entered &&
        (walk->steps <= callee.last_step || callee.last_step == caller->last_step))
        return false;
    if (!tracee_finish(walk->tracee, callee.back))
        return false;
    g_array_index(g_array_set_size(points, index + 1), PathPoint, index).is_entered = false;
    return note_result(walk, index);
}

/* Whether the jump from `address` was in place of a call and a return. */
static bool has_left(const Walk *walk, const Callee *callee, uint64_t address, bool is_virtual) {
    if (TRACEE_REGISTER(walk->tracee, stack_pointer) != callee->stack)
        return false;
    const BacktraceFrame *from = function_at(walk, address);
    const BacktraceFrame *to = function_at(walk, here(walk));
    return is_in_stub(walk) || !g_str_equal(from->function, to->function) ||
           !g_str_equal(from->binary, to->binary) || (is_virtual && !*to->function);
}

static bool follow(Walk *walk, const Callee *callee) {
    while (walk->steps <= callee->last_step) {
        uint64_t address = here(walk);
        PathPoint *point = add_point(walk, callee);
        Instruction instruction;
        if (!step(walk, &instruction, point->globals))
            return false;
        InstructionKind kind = instruction.kind;
        point->is_choice = kind == INSTRUCTION_CHOICE;
        if (kind == INSTRUCTION_RETURN)
            return true;
        if (kind == INSTRUCTION_CALL && !follow_call(walk, callee, instruction))
            return false;
        if (kind != INSTRUCTION_PLAIN && kind != INSTRUCTION_CALL &&
            has_left(walk, callee, address, instruction.is_virtual))
            return follow_call(walk, callee, instruction);
    }
    return false;
}

bool path_follow(Path *path, Tracee *tracee, Live *live) {
    *path = (Path){.points = g_array_new(FALSE, FALSE, sizeof(PathPoint))};
    g_array_set_clear_func(path->points, clear_point);
    Walk walk = {path, tracee, live, 0};
    Callee callee = {.back = tracee_return(tracee),
                     .stack = TRACEE_REGISTER(tracee, stack_pointer),
                     .last_step = MOST_STEPS};
    bool has_returned = leave_stub(&walk, callee.stack) && follow(&walk, &callee);
    path->result = TRACEE_REGISTER(tracee, result);
    return has_returned;
}
