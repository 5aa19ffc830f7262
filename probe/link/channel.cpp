#include "probe/link/channel.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace irstep {

uint32_t Channel::term(StringRef text) {
    if (text.empty())
        return 0;
    llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(text));
    uint32_t &term = terms[{hash.low64, hash.high64}];
    if (!term) {
        term = ++control().terms;
        send(WIRE_TERM, text);
    }
    return term;
}

} // namespace irstep
