/* Writes one step's edits (ir/wire.h). */
#ifndef PROBE_MIRROR_EDITS_H
#define PROBE_MIRROR_EDITS_H

#include "probe/mirror/terms.h"

namespace irstep {

class Edits {
  public:
    Edits &start(WireEdit kind, uint32_t id) {
        bytes.put(kind, difference(node, id));
        return *this;
    }
    Edits &place(uint32_t parentId, uint32_t after) {
        bytes.put(difference(parent, parentId));
        return ref(after);
    }
    Edits &ref(uint32_t id) { return number(id ? uint64_t{zigzag(node - id)} + 1 : 0); }
    Edits &number(uint64_t value) {
        bytes.put(value);
        return *this;
    }
    Edits &position(Position at) {
        bytes.put(at.file, difference(line, at.line), at.column, at.text);
        return *this;
    }
    /* `text` includes its "%" or "^". */
    Edits &name(const char *text) {
        bytes.putName(text + 1);
        return *this;
    }

    StringRef text() const { return bytes.text(); }
    bool empty() const { return bytes.empty(); }
    void clear() {
        bytes.clear();
        node = parent = line = 0;
    }

  private:
    static uint32_t zigzag(uint32_t value) { return (value << 1) ^ (0U - (value >> 31)); }
    static uint32_t difference(uint32_t &base, uint32_t value) {
        return zigzag(value - std::exchange(base, value));
    }

    Bytes bytes;
    uint32_t node = 0, parent = 0, line = 0;
};

} // namespace irstep

#endif
