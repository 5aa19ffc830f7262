/* Finds the op that the compiler was working on, for a sample (probe/link/sample.h). */
#ifndef PROBE_HOOKS_CULPRIT_H
#define PROBE_HOOKS_CULPRIT_H

#include "probe/hooks/run.h"
#include "probe/link/sample.h"

namespace irstep {

/* What the compiler's own verifier is running on, in this thread. */
inline thread_local Operation *beingVerified __attribute__((tls_model("initial-exec"))) = nullptr;

/* `run` may be null. Only a copy of the process may call this. */
void findCulprit(const SampleScene &scene, Run *run);

} // namespace irstep

#endif
