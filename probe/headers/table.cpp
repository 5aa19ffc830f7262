/* What the probe says of its hooks: to irstep, and to the preloaded library. */
#include "probe/headers/engine.h"
#include "probe/link/rebind.h"

namespace irstep {

/* A feature is in use and not whole only where probe/released.def is behind the table. */
static constexpr bool isWhole(Feature wanted) {
    enum Need : uint8_t { NEEDED, OR_NEXT, OPTIONAL, LIBRARY };
    bool whole = true;
    bool any = false;
#define HOOK(name, feature, need, function, ...)                                                   \
    any |= found::name;                                                                            \
    whole &= Feature::feature != wanted || (need) != NEEDED || any;                                \
    any &= (need) == OR_NEXT;
#include "probe/hooks.def"
    return whole;
}

static void reportIfLost(Feature feature, const char *loss) {
    if (!isWhole(feature))
        report_loss((std::string(has(feature) ? "some of " : "") + loss).c_str());
}

void reportLosses() {
#define FEATURE(name, base, loss) reportIfLost(Feature::name, loss);
#include "probe/hooks.def"
}

} // namespace irstep

#ifdef IRSTEP_LOADABLE_PROBE
// NOLINTNEXTLINE(modernize-avoid-c-arrays): C reads it
extern "C" [[gnu::visibility("default")]] const ProbeHook irstep_hooks[] = {
#define FOUND(name, symbol)                                                                        \
    {symbol, reinterpret_cast<void *>(irstep::hook::name),                                         \
     reinterpret_cast<void **>(&irstep::real::name)},
#include "probe/found.def"
    {}};
#endif
