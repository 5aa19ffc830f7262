/* The whole probe as one unit: MLIR's headers take most of the time to compile, and a project that
 * links the probe adds one file. */
// NOLINTBEGIN(bugprone-suspicious-include)
#include "probe/headers/accessors.cpp"
#include "probe/headers/backend.cpp"
#include "probe/headers/checks.cpp"
#include "probe/headers/hooks/copies.cpp"
#include "probe/headers/hooks/drivers.cpp"
#include "probe/headers/hooks/input.cpp"
#include "probe/headers/hooks/passes.cpp"
#include "probe/headers/hooks/structure.cpp"
#include "probe/headers/hooks/transforms.cpp"
#include "probe/headers/print/describe.cpp"
#include "probe/headers/print/syntax.cpp"
#include "probe/headers/print/terms.cpp"
#include "probe/headers/table.cpp"
// NOLINTEND(bugprone-suspicious-include)

namespace irstep {
#include "probe/engine/engine.inc"
} // namespace irstep
