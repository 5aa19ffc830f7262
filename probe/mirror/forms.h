/* Forms (ir/wire.h): all of an op but its place, location, operands and successors. */
#ifndef PROBE_MIRROR_FORMS_H
#define PROBE_MIRROR_FORMS_H

#include "probe/mirror/syntax.h"

namespace irstep {

struct Form {
    uint32_t term = 0;
    uint32_t traits = 0;            /* WireTrait */
    bool sound = true;              /* the op passed its own verifier */
    bool hasFlatProperties = false; /* they are all attributes, so their bytes tell of any change */
    StringAttr symbol;
    ArrayRef<StringAttr> references; /* each part of each symbol reference */

    bool has(WireTrait trait) const { return (traits & trait) != 0; }
};

struct OperandFacts {
    Type type;
    uint32_t firstEqual; /* the index of the first operand that has this one's value */
};

/* Runs the op's own verifiers, but not those that walk all that an isolated op holds. The caller
 * holds a Capture. */
bool passesOwnChecks(Operation *op);

enum class Standing : uint8_t {
    ordinary,
    converting,
    dangling, /* it has an operand that cannot be followed */
};

class Forms {
  public:
    explicit Forms(Terms &terms) : terms(terms) {}

    /* `content` is a hash of the op's name, properties, attributes and types. */
    const Form *of(Operation *op, uint64_t content, ArrayRef<OperandFacts> operands,
                   Standing standing, Numbering &numbering);

    size_t checks = 0; /* how often `of` has run an op's verifier */

  private:
    const Form *make(Operation *op, ArrayRef<OperandFacts> operands, bool sound,
                     const Syntax *syntax);
    void putDictionary(Bytes &bytes, DictionaryAttr dictionary,
                       SmallVectorImpl<SymbolRefAttr> &references);

    Terms &terms;
    llvm::BumpPtrAllocator arena;
    DenseMap<uint64_t, const Form *> byContent, earlyByContent;
    DenseMap<uint64_t, const Form *> byTerm; /* twice the term, + 1 if it is sound */
};

} // namespace irstep

#endif
