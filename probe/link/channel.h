/* The probe's end of the link to irstep (ir/wire.h). */
#ifndef PROBE_LINK_CHANNEL_H
#define PROBE_LINK_CHANNEL_H

#include "ir/wire.h"

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/LEB128.h"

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
        ((size += llvm::encodeULEB128(static_cast<uint64_t>(numbers), start + size)), ...);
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
    /* False if no irstep drives this process, or it declines. */
    bool attach();

    WireControl &control() const { return *shared; }

    /* The payload is `head` and then `tail`. */
    void send(WireMessage kind, StringRef head, StringRef tail = {});

    /* The term for `text`, which is sent on first use. The empty text is term 0. */
    uint32_t term(StringRef text);

    /* Blocks until irstep lets the compiler go on. */
    void wait(WireActivity activity);

  private:
    void write(StringRef bytes);
    void ringBell() const;
    void sleep(int milliseconds) const;

    WireControl *shared = nullptr;
    int socket = -1;
    uint64_t written = 0;
    uint64_t room = 0; /* `written` may grow to this without a look at irstep's counter */
    uint64_t nextBell = 0;
    DenseMap<std::pair<uint64_t, uint64_t>, uint32_t> terms; /* by 128-bit hash */
};

} // namespace irstep

#endif
