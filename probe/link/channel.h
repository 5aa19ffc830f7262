/* The probe's end of the link to irstep (ir/wire.h). */
#ifndef PROBE_LINK_CHANNEL_H
#define PROBE_LINK_CHANNEL_H

#include "probe/link/ring.h"
#include "probe/link/stacks.h"

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallString.h"

#include <utility>

namespace irstep {
using namespace mlir;

/* One step, such as the load, may stretch a reused list to the size of the IR. */
template <typename List> void clearAndTrim(List &list) {
    constexpr size_t mostKeptBytes = 1 << 16;
    if (list.capacity_in_bytes() > mostKeptBytes)
        (void)std::exchange(list, List());
    list.clear();
}

class Bytes {
  public:
    template <typename... Numbers> Bytes &put(Numbers... numbers) {
        constexpr size_t longest = 10;
        size_t size = data.size();
        data.resize_for_overwrite(size + (longest * sizeof...(numbers)));
        auto *start = reinterpret_cast<uint8_t *>(data.data());
        ((size = stacks_put(start + size, static_cast<uint64_t>(numbers)) - start), ...);
        data.truncate(size);
        return *this;
    }
    Bytes &putList(ArrayRef<uint32_t> numbers) {
        put(numbers.size());
        for (uint32_t number : numbers)
            put(number);
        return *this;
    }
    Bytes &putName(StringRef name) { return put(name.size()).append(name); }
    Bytes &append(StringRef bytes) {
        data.append(bytes);
        return *this;
    }
    StringRef text() const { return data; }
    bool empty() const { return data.empty(); }
    void clear() { clearAndTrim(data); }

  private:
    llvm::SmallString<96> data;
};

class Channel {
  public:
    WireControl &control() const { return *ring.control; }

    /* The payload is `head` and then `tail`. */
    void send(WireMessage kind, StringRef head, StringRef tail = {}) {
        ring_send(&ring, kind, head.data(), head.size(), tail.data(), tail.size());
    }

    /* The term for `text`, which is sent on first use. The empty text is term 0. */
    uint32_t term(StringRef text);

    /* The term for `bytes` in hexadecimal between two texts. Equal bytes are sent once. */
    uint32_t weight(StringRef before, StringRef bytes, StringRef after);

    void wait(WireActivity activity) const { ring_wait(&ring, activity); }

    Ring ring = {};
    Stacks stacks = {};

  private:
    DenseMap<std::pair<uint64_t, uint64_t>, uint32_t> terms; /* by 128-bit hash */
    DenseSet<std::pair<uint64_t, uint64_t>> weights;
};

} // namespace irstep

#endif
