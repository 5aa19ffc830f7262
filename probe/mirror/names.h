/* Names for values and blocks, given once and for life.
 *
 * A name from the source is kept unless its function already has it: inlining may bring any two
 * regions of a function together. A new name is one that the whole run has never used. */
#ifndef PROBE_MIRROR_NAMES_H
#define PROBE_MIRROR_NAMES_H

#include "probe/mirror/slabs.h"
#include "probe/mirror/terms.h"

#include "mlir/AsmParser/AsmParserState.h"
#include "llvm/Support/StringSaver.h"

namespace irstep {

/* What the parser read, kept until the IR is loaded. Names include their "%" or "^". */
class SourceNames {
  public:
    /* Where the parser met each name. A group of results is given by its first. */
    struct Definitions {
        SmallVector<std::pair<Value, SMLoc>, 0> values;
        SmallVector<std::pair<Block *, SMLoc>, 0> blocks;
        Operation *lastOp = nullptr;
    };

    /* `parsed` has the aliases. */
    void collect(const Definitions &read, const AsmParserState &parsed, Terms &terms);

    size_t size() const { return places.size(); }

    /* The name of the block, the argument or the group of results that starts at `identity`. The
     * location tells the parsed thing from a later one at its address. */
    StringRef take(const void *identity, const void *location);

    /* Whether `top` came from the last source, and this is the first time of asking. If so it is
     * new IR, even at the address of an earlier one. */
    bool wasJustParsed(Operation *top);

    struct Name {
        uint32_t number;
        uint32_t count; /* how often the source defines it */
    };
    const llvm::StringMap<Name> &all() const { return definitions; }

  private:
    void add(const void *identity, const void *location, llvm::SMLoc start);

    struct Place {
        const void *location;
        const llvm::StringMapEntry<Name> *name;
    };
    AddressMap<const void *, Place> places;
    llvm::StringMap<Name> definitions;
    Operation *lastParsed = nullptr;
};

/* Names one run's IR. A scope is a function's node, or 0 outside any. */
class Names {
  public:
    explicit Names(SourceNames &source) : source(source) {}

    /* The source's name `wanted` if no other `owner` has it in `scope`, or else a new one. */
    StringRef keep(StringRef wanted, uint32_t scope, uint32_t owner);
    /* The same, for a name that SourceNames::take has given. */
    StringRef keepTaken(StringRef wanted, uint32_t scope, uint32_t owner);
    /* A new name like `hint`, which includes its "%". */
    StringRef invent(StringRef hint);
    /* A new name that is `prefix` and a number. */
    StringRef number(StringRef prefix);
    StringRef save(const Twine &name) { return saver.save(name); }

    /* Whether the source has that name, so that another function may have it too. */
    bool mayCollide(StringRef name) const { return source.all().contains(name); }

    SourceNames &source;

  private:
    llvm::BumpPtrAllocator arena;
    llvm::StringSaver saver{arena};
    struct ByScope : DenseMapInfo<std::pair<uint32_t, uint32_t>> {
        static unsigned getHashValue(std::pair<uint32_t, uint32_t> key) {
            return (key.first * 131) + key.second;
        }
    };
    DenseMap<std::pair<uint32_t, uint32_t>, uint32_t, ByScope>
        owners;                         /* by scope and Name::number */
    llvm::StringMap<unsigned> invented; /* with the last suffix that each has had */
    llvm::StringMap<uint64_t> counters;
};

} // namespace irstep

#endif
