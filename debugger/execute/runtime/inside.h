/* What the parts of irstep-runtime.so share. It is no part of the irstep program. A program's
 * calls can carry no context, so its state is global. */
#ifndef DEBUGGER_EXECUTE_RUNTIME_INSIDE_H
#define DEBUGGER_EXECUTE_RUNTIME_INSIDE_H

#include "debugger/execute/runtime/runtime.h"

#include <stdbool.h>
#include <stdio.h>

enum { MEGABYTE = 1 << 20, MAX_HEAP_BYTES = 1024 * MEGABYTE };

typedef void (*Wrapper)(RuntimeSlot *slots);

/* The generated code calls these. */
void irstep_run(int64_t number, Wrapper wrapper);
void *irstep_malloc(size_t size);
void *irstep_aligned_alloc(size_t alignment, size_t size);
void irstep_free(void *data);
void irstep_keep(void *data);     /* it does nothing, but no lowering knows that */
void irstep_on_stack(void *data); /* that buffer, the newest, stands for one that is */
void *irstep_alloca(size_t size);
void irstep_abort(void);
void irstep_start(void);                            /* once the slots have the globals' addresses */
void irstep_assert(unsigned char is_true);          /* an i1, whose other bits are anything */
void irstep_note_defined(unsigned char is_defined); /* the same */
void irstep_printF32(float number);
void irstep_printF64(double number);
double irstep_rtclock(void);
double irstep_expm1(double number);
double irstep_log1p(double number);
float irstep_places(void); /* by how many units in the last place a result is to be off */
float irstep_sign(void);   /* 1 or -1 */
/* Which iteration of a parallel loop to do in place of `trip`. */
int64_t irstep_iteration(int64_t trip, int64_t trips, int64_t loop);
/* A function with no body enters, passes each argument in a slot, and fills each memref and each
 * result with some of the elements of a pool. */
void irstep_enter(int64_t external);
RuntimeSlot *irstep_slot(int64_t bytes);
void irstep_pass(RuntimeSlot *slot, int64_t rank, int64_t element_bytes);
void irstep_heed(const RuntimeSlot *slot, int64_t bytes, int64_t is_float); /* its first number */
void irstep_overwrite(RuntimeSlot *slot, int64_t rank, const char *pool, int64_t pool_count,
                      int64_t bytes);
void irstep_fill(char *data, int64_t count, const char *pool, int64_t pool_count, int64_t bytes);

#pragma GCC visibility push(hidden)

typedef struct {
    RuntimeCall head;
    RuntimeValue *values;
    char **pools;
} Call;

/* call.c: makes one call in this process, and sets the ending and the leaks. */
void call_make(const Call *call, Wrapper wrapper, RuntimeResult *result, FILE *passed,
               FILE *values);
_Noreturn void call_end(RuntimeEnding ending);

/* heap.c */
void heap_start(unsigned char garbage);
bool heap_is_garbage(const void *data, size_t size);
/* No one is to free the newest buffer. */
void heap_give_newest(void);
/* After a call: ends it if memory was misused, and says how many buffers it has lost. */
int64_t heap_check(const RuntimeSlot *slots, uint32_t count);
/* Whether the call has allocated the buffer that starts there, and may yet free it. */
bool heap_is_new(const void *data);
/* Whether the buffer that starts there has been freed, or was on the stack of a call. */
bool heap_is_gone(const void *data);

#pragma GCC visibility pop

#endif
