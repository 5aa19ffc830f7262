/* One call: its arguments, what it asks for on its way, and what it leaves. */
#include "debugger/execute/runtime/inside.h"

#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NUMBER_BYTES = 32,
    MAX_PASSED_ELEMENTS = 1 << 12,
    MAX_SLOT_BYTES = 1 << 16,
};

static struct {
    const RuntimeCall *head;
    const Call *call;
    RuntimeSlot *slots;
    RuntimeResult *result;
    FILE *passed;
    bool notes_arguments;
    uint64_t entries, choices;
    jmp_buf end;
} current;

void call_end(RuntimeEnding ending) {
    current.result->ending = ending;
    longjmp(current.end, 1);
}

void irstep_abort(void) {
    call_end(RUNTIME_ABORTED);
}

void irstep_assert(unsigned char is_true) {
    if (!(is_true & 1))
        call_end(RUNTIME_ASSERTED);
}

void irstep_note_defined(unsigned char is_defined) {
    current.result->made_poison |= !(is_defined & 1);
}

/* A float must not look like an integer, and must have all its digits. */
static void print_float(double number, int digits) {
    char text[NUMBER_BYTES];
    snprintf(text, sizeof text, "%.*g", digits, number);
    printf("%s%s", text, strpbrk(text, ".en") ? "" : ".0");
}

void irstep_printF32(float number) {
    print_float(number, __FLT_DECIMAL_DIG__);
}

void irstep_printF64(double number) {
    print_float(number, __DBL_DECIMAL_DIG__);
}

/* A program that times itself would never print the same twice. */
double irstep_rtclock(void) {
    return 0;
}

double irstep_expm1(double number) {
    return expm1(number);
}

double irstep_log1p(double number) {
    return log1p(number);
}

static uint64_t mix(uint64_t one, uint64_t other) {
    const uint64_t odd = 0x9e3779b97f4a7c15;
    const unsigned half = 32;
    uint64_t mixed = (((one + 1) * odd) ^ other) * odd;
    return ((mixed ^ (mixed >> half)) * odd) >> half;
}

float irstep_places(void) {
    static const float places[] = {-2, -1, 1, 2};
    uint64_t choice = mix(current.head->rounding, current.choices++);
    return current.head->rounding ? places[choice % (sizeof places / sizeof *places)] : 0;
}

float irstep_sign(void) {
    uint32_t order = current.head->order;
    return (order < 2 ? order : mix(order, current.choices++)) % 2 ? -1 : 1;
}

int64_t irstep_iteration(int64_t trip, int64_t trips, int64_t loop) {
    uint32_t order = current.head->order;
    uint64_t choice = order < 2 ? order : mix(order, (uint64_t)loop);
    current.result->was_reordered |= order && trips > 1;
    trip = (trip + (int64_t)(choice / 2)) % trips;
    return choice % 2 ? trips - 1 - trip : trip;
}

static int64_t element_count(const RuntimeSlot *slot, uint32_t rank) {
    int64_t count = 1;
    for (uint32_t i = 0; i < rank; i++)
        if (slot->dimensions[i] < 0 || __builtin_mul_overflow(count, slot->dimensions[i], &count))
            call_end(RUNTIME_NEGATIVE_SIZE);
    return count;
}

static char *element(const RuntimeValue *value, const RuntimeSlot *slot, int64_t position) {
    int64_t offset = slot->offset;
    for (uint32_t i = value->rank; i-- > 0; position /= slot->dimensions[i])
        offset += position % slot->dimensions[i] * slot->dimensions[value->rank + i];
    return slot->aligned + (offset * value->element_bytes);
}

/* How many elements lie one after another. */
static int64_t run_length(const RuntimeSlot *slot, uint32_t rank) {
    int64_t length = 1;
    for (uint32_t i = rank; i > 0 && slot->dimensions[rank + i - 1] == length; i--)
        length *= slot->dimensions[i - 1];
    return length;
}

/* Of more than `most` elements, one call reports the first, the next the last, and so on inwards.
 */
static void report(const RuntimeValue *value, const RuntimeSlot *slot, int64_t most, FILE *out) {
    int64_t total = element_count(slot, value->rank);
    int64_t count = MIN(total, most);
    int64_t part = count ? current.head->part % howmany(total, count) : 0;
    const int64_t head[] = {part ? total - (part * count) : 0, count * value->element_bytes};
    fwrite(slot->dimensions, sizeof(int64_t), value->rank, out);
    fwrite(head, sizeof head, 1, out);
    int64_t end = head[0] + count;
    for (int64_t i = head[0], run = run_length(slot, value->rank), length; i < end; i += length) {
        length = MIN(run - (i % run), end - i);
        fwrite_unlocked(element(value, slot, i), value->element_bytes, (size_t)length, out);
    }
}

void irstep_enter(int64_t external) {
    static const char zero[2 * sizeof(double)];
    current.entries = current.head->answers == RUNTIME_BY_TURN ? current.entries + 1 : 0;
    current.notes_arguments = ftell(current.passed) < RUNTIME_MAX_PASSED_BYTES;
    if (current.notes_arguments)
        fwrite(&external, sizeof external, 1, current.passed);
    for (uint32_t i = 0; i < current.head->value_count; i++) {
        const RuntimeValue *value = &current.call->values[i];
        if (!value->is_public || current.head->answers != RUNTIME_BY_TURN)
            continue;
        irstep_pass(&current.slots[i], value->rank, value->element_bytes);
        /* A pool may have just the one number that the global holds already. */
        bool clears = mix(current.head->seed, current.entries) % 2;
        if (value->pool_count)
            irstep_overwrite(&current.slots[i], value->rank, clears ? zero : current.call->pools[i],
                             clears ? 1 : value->pool_count, value->element_bytes);
    }
}

RuntimeSlot *irstep_slot(int64_t bytes) {
    static char data[MAX_SLOT_BYTES];
    static RuntimeSlot slot;
    slot = (RuntimeSlot){.allocated = memset(data, 0, (size_t)bytes), .aligned = data};
    return &slot;
}

void irstep_pass(RuntimeSlot *slot, int64_t rank, int64_t element_bytes) {
    RuntimeValue value = {.rank = (uint32_t)rank, .element_bytes = (uint32_t)element_bytes};
    if (current.notes_arguments)
        report(&value, slot, MAX_PASSED_ELEMENTS, current.passed);
}

/* A compile may choose among zeros and among NaNs, so all those count as one. In every format, a
 * NaN has the five bits after its sign set, or none. */
void irstep_heed(const RuntimeSlot *slot, int64_t bytes, int64_t is_float) {
    const unsigned top_bits = 5;
    const unsigned word_bits = 64;
    uint64_t bits = 0;
    for (int64_t i = 0; i < bytes; i++)
        bits = (bits >> CHAR_BIT) |
               ((uint64_t)(unsigned char)slot->aligned[i] << (word_bits - CHAR_BIT));
    uint64_t magnitude = bits << 1;
    if (is_float && (!magnitude || !(~magnitude >> (word_bits - top_bits))))
        bits = 0;
    if (current.head->answers >= (is_float ? RUNTIME_BY_NUMBERS : RUNTIME_BY_INTEGERS))
        current.entries = mix(current.entries, bits);
}

void irstep_fill(char *data, int64_t count, const char *pool, int64_t pool_count, int64_t bytes) {
    for (int64_t i = 0; i < count; i++) {
        uint64_t choice = mix(mix(current.head->seed, current.entries), (uint64_t)i);
        memcpy(data + (i * bytes), pool + ((int64_t)choice % pool_count * bytes), (size_t)bytes);
    }
    current.entries++;
}

/* A constant is left alone. The kernel tells one by refusing to write to it. */
void irstep_overwrite(RuntimeSlot *slot, int64_t rank, const char *pool, int64_t pool_count,
                      int64_t bytes) {
    RuntimeValue value = {.rank = (uint32_t)rank, .element_bytes = (uint32_t)bytes};
    int64_t count = element_count(slot, value.rank);
    if (count && syscall(SYS_getrandom, element(&value, slot, 0), 1, 0) != 1)
        return;
    for (int64_t i = 0; i < MIN(count, RUNTIME_MAX_ELEMENTS); i++)
        irstep_fill(element(&value, slot, i), 1, pool, pool_count, bytes);
}

static unsigned char garbage(void) {
    return current.head->is_repeat ? RUNTIME_OTHER_GARBAGE : RUNTIME_GARBAGE;
}

static void copy_pool(uint32_t position) {
    const RuntimeValue *value = &current.call->values[position];
    const RuntimeSlot *slot = &current.slots[position];
    int64_t count = value->pool_count ? element_count(slot, value->rank) : 0;
    for (int64_t i = 0, run = run_length(slot, value->rank), length; i < count; i += length) {
        int64_t first = i % value->pool_count;
        length = MIN(run - (i % run), value->pool_count - first);
        memcpy(element(value, slot, i),
               current.call->pools[position] + (first * value->element_bytes),
               (size_t)length * value->element_bytes);
    }
}

void irstep_start(void) {
    for (uint32_t i = 0; i < current.head->value_count; i++)
        if (current.call->values[i].is_public)
            copy_pool(i);
}

static void make_slots(const Call *call) {
    RuntimeSlot *slots = irstep_malloc(call->head.value_count * sizeof *slots);
    heap_give_newest();
    current.slots = slots;
    for (uint32_t i = 0; i < call->head.value_count; i++) {
        const RuntimeValue *value = &call->values[i];
        slots[i] = value->same_as ? slots[value->same_as - 1] : value->slot;
        if (value->buffer_bytes < 0 || value->same_as)
            continue;
        slots[i].allocated = slots[i].aligned = irstep_malloc((size_t)value->buffer_bytes);
        heap_give_newest();
        copy_pool(i);
    }
}

static uint64_t own_buffers(const RuntimeSlot *slots, uint32_t count) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < MIN(count, sizeof bits * CHAR_BIT); i++) {
        bool is_own = heap_is_new(slots[i].allocated);
        for (uint32_t k = 0; k < i; k++)
            is_own &= slots[k].allocated != slots[i].allocated;
        bits |= (uint64_t)is_own << i;
    }
    return bits;
}

/* A function may free an argument, which then has no elements. */
static void report_all(const Call *call, const RuntimeSlot *slots, FILE *out) {
    for (uint32_t i = 0; i < call->head.value_count; i++) {
        const RuntimeValue *value = &call->values[i];
        bool is_gone = value->is_reported && heap_is_gone(slots[i].allocated);
        if (is_gone && value->buffer_bytes < 0)
            call_end(RUNTIME_USED_FREED);
        if (value->is_reported)
            report(value, &slots[i], is_gone ? 0 : RUNTIME_MAX_ELEMENTS, out);
    }
}

/* What lies between an argument's rows is someone else's. This wipes the elements. */
static void check_gaps(const RuntimeValue *value, const RuntimeSlot *slot) {
    int64_t count = value->buffer_bytes > 0 && value->rank ? element_count(slot, value->rank) : 0;
    if (!value->pool_count || !count || count * value->element_bytes >= value->buffer_bytes ||
        heap_is_gone(slot->allocated))
        return;
    for (int64_t i = 0, run = run_length(slot, value->rank); i < count; i += run)
        memset(element(value, slot, i), garbage(), (size_t)run * value->element_bytes);
    if (!heap_is_garbage(slot->allocated, (size_t)value->buffer_bytes))
        call_end(RUNTIME_OVERRAN);
}

void call_make(const Call *call, Wrapper wrapper, RuntimeResult *result, FILE *passed,
               FILE *values) {
    current.head = &call->head;
    current.call = call;
    current.result = result;
    current.passed = passed;
    current.entries = current.choices = 0;
    result->ending = RUNTIME_RETURNED;
    heap_start(garbage());
    if (setjmp(current.end) != 0)
        return;
    for (uint32_t turn = 0; turn <= call->head.is_second; turn++) {
        make_slots(call);
        wrapper(current.slots);
    }
    result->leaked_buffers = heap_check(current.slots, call->head.value_count);
    result->own_buffers = own_buffers(current.slots, call->head.value_count);
    report_all(call, current.slots, values);
    for (uint32_t i = 0; i < call->head.value_count; i++)
        check_gaps(&call->values[i], &current.slots[i]);
}
