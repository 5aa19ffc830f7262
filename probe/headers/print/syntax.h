/* An op's custom syntax, with holes for its values, blocks and regions. */
#ifndef PROBE_HEADERS_PRINT_SYNTAX_H
#define PROBE_HEADERS_PRINT_SYNTAX_H

#include "probe/headers/print/terms.h"

namespace irstep {

/* Puts what follows the op's name. False if the op has only the generic form, or one that holes
 * cannot express. It costs nothing for the ops in its regions. The op must pass its own verifier.
 */
bool printSyntax(Operation *op, Terms &terms, Mirror *mirror, Description &description);

} // namespace irstep

#endif
