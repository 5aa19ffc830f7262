/* An op's custom syntax, with holes for its values, blocks and regions. */
#ifndef PROBE_MIRROR_SYNTAX_H
#define PROBE_MIRROR_SYNTAX_H

#include "probe/mirror/terms.h"

namespace irstep {

/* No step may do work for each operand of an op that has more. */
constexpr unsigned wideOperands = 64;

/* Gives node numbers to what a printer names beside the op's own values. */
class Numbering {
  public:
    virtual uint32_t idOf(Value value) = 0;
    virtual uint32_t idOf(Operation *op) = 0;

  protected:
    ~Numbering() = default;
};

struct Syntax {
    llvm::SmallString<128> text; /* what follows the op's name */
    bool namesNodes = false;     /* so it fits no other op */
};

/* False if the op has only the generic form, or one that holes cannot express. It costs nothing
 * for the ops in its regions. The op must pass its own verifier. */
bool printSyntax(Operation *op, Terms &terms, Numbering &numbering, Syntax &syntax);

} // namespace irstep

#endif
