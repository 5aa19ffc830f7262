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

uint32_t Channel::weight(StringRef before, StringRef bytes, StringRef after) {
    llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
    StringRef name(reinterpret_cast<const char *>(&hash), WIRE_HASH_BYTES);
    if (weights.insert({hash.low64, hash.high64}).second)
        for (size_t at = 0; at < bytes.size(); at += WIRE_WEIGHT_PART_BYTES)
            send(WIRE_WEIGHT_PART, Bytes().putName(name).put(at / WIRE_WEIGHT_PART_BYTES).text(),
                 bytes.substr(at, WIRE_WEIGHT_PART_BYTES));
    Bytes message;
    message.putName(name)
        .putName(bytes.take_front(WIRE_WEIGHT_START_BYTES))
        .putName(before)
        .put(bytes.size())
        .append(after);
    hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(message.text()));
    uint32_t &term = terms[{hash.low64, hash.high64}];
    if (!term) {
        term = ++control().terms;
        send(WIRE_WEIGHT_TERM, message.text());
    }
    return term;
}

} // namespace irstep
