/* A failed assertion, or llvm_unreachable. Its text also goes to stderr, but the command may send
 * that anywhere. */
#include "probe/guard.h"
#include "probe/hooks/session.h"
#include "probe/real.h"

namespace irstep {

static void noteAssertion(WireObservation kind, const char *text, const char *file, unsigned line,
                          const char *function) {
    /* It prints nothing if it was the probe that led there, by verifying or printing invalid IR. */
    crashIfGuarded();
    if (!lockedSession)
        return;
    Channel &channel = sessionChannel();
    auto term = [&](const char *words) { return channel.term(words ? words : ""); };
    channel.send(WIRE_OBSERVATION,
                 Bytes().put(kind, 0, term(text), term(file), line, term(function)).text());
}

void hook::failAssertion(const char *text, const char *file, unsigned line, const char *function) {
    noteAssertion(WIRE_SAW_ASSERTION, text, file, line, function);
    real::failAssertion(text, file, line, function);
}

void hook::reachUnreachable(const char *text, const char *file, unsigned line) {
    noteAssertion(WIRE_SAW_UNREACHABLE, text, file, line, nullptr);
    real::reachUnreachable(text, file, line);
}

} // namespace irstep
