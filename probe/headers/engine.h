/* The engine, in the probe's namespace so that a static link meets none of its names. */
#ifndef PROBE_HEADERS_ENGINE_H
#define PROBE_HEADERS_ENGINE_H

#include "probe/headers/real.h"

#include "llvm/Support/SaveAndRestore.h"

/* All that the engine includes from elsewhere has to stay outside the namespace. */
#include "probe/link/profile.h"
#include "probe/link/sample.h"
#include "probe/link/stacks.h"

#include <fnmatch.h>
#include <pthread.h>
#include <setjmp.h>

/* It is C, and a project may compile it with any warnings. */
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wcast-qual"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace irstep {

#include "probe/engine/engine.h"

inline Text textOf(StringRef text) {
    return {text.data(), text.size()};
}

inline StringRef refOf(Text text) {
    return {text.data, text.size};
}

inline Value valueOf(ValueRef value) {
    return Value::getFromOpaquePointer(value);
}

template <typename Values> void addValues(const Values &values, ValueList *out) {
    for (Value value : values)
        LIST_ADD(*out, value.getAsOpaquePointer());
}

inline bool isTrue(bool result) {
    return result;
}

inline bool isTrue(LogicalResult result) {
    return succeeded(result);
}

/* It lasts as long as `function`, which returns a bool or a LogicalResult. */
template <typename Function> Work workOf(const Function &function) {
    return {[](void *given) { return isTrue((*static_cast<const Function *>(given))()); },
            const_cast<Function *>(&function)};
}

template <typename Function> bool survives(const Function &function) {
    return guard_survives([](void *given) { (*static_cast<const Function *>(given))(); },
                          const_cast<Function *>(&function));
}

/* Prints to the end of `bytes`. */
class BytesStream final : public raw_ostream {
  public:
    explicit BytesStream(Bytes &bytes) : raw_ostream(true), bytes(bytes) {}

  private:
    void write_impl(const char *data, size_t size) override { bytes_append(&bytes, {data, size}); }
    uint64_t current_pos() const override { return bytes.count; }

    Bytes &bytes;
};

/* The index of a virtual method in its class's table, by the Itanium C++ ABI. */
template <typename Method> size_t slotOf(Method method) {
    uintptr_t offset = 0;
    memcpy(&offset, &method, sizeof offset);
    return offset / sizeof(void *);
}

} // namespace irstep

#endif
