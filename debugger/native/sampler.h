/* Turns the copies of the compiler's stack that a probe makes into the functions on it. */
#ifndef DEBUGGER_NATIVE_SAMPLER_H
#define DEBUGGER_NATIVE_SAMPLER_H

#include "debugger/native/native.h"

typedef struct NativeSampler NativeSampler;

NativeSampler *native_sampler_new(const Native *native, HistoryRecorder *recorder);
void native_sampler_free(NativeSampler *sampler);

/* Stores it as a sample of the recording's innermost open frame. */
void native_sampler_record(NativeSampler *sampler, const WireStackCopy *copy);

/* Whose code a thread was in, outside any pass. */
HistoryWork native_sampler_work(NativeSampler *sampler, const WireStackCopy *copy);

#endif
