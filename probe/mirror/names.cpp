#include "probe/mirror/names.h"

#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringExtras.h"

namespace irstep {

static bool continuesName(char letter) {
    return llvm::isAlnum(letter) || letter == '_' || letter == '$' || letter == '.' ||
           letter == '-';
}

void SourceNames::add(const void *identity, const void *location, llvm::SMLoc start) {
    const char *text = start.getPointer();
    if (!text || (*text != '%' && *text != '^'))
        return;
    size_t length = 1;
    while (llvm::isDigit(text[1]) ? llvm::isDigit(text[length]) : continuesName(text[length]))
        length++;
    auto &name =
        *definitions.try_emplace(StringRef(text, length), Name{definitions.size(), 0}).first;
    name.second.count++;
    places[identity] = {location, &name};
}

void SourceNames::collect(const Definitions &read, const AsmParserState &parsed, Terms &terms) {
    places.reserve(places.size() + read.values.size() + read.blocks.size());
    for (auto [value, start] : read.values)
        add(value.getAsOpaquePointer(), value.getLoc().getAsOpaquePointer(), start);
    for (auto [block, start] : read.blocks)
        add(block, nullptr, start);
    lastParsed = read.lastOp;
    for (const auto &alias : parsed.getAttributeAliasDefs())
        if (alias.value && !isa<LocationAttr>(alias.value))
            terms.suggestAlias(alias.value.getAsOpaquePointer(), alias.name);
    for (const auto &alias : parsed.getTypeAliasDefs())
        terms.suggestAlias(alias.value.getAsOpaquePointer(), alias.name);
}

bool SourceNames::wasJustParsed(Operation *top) {
    Operation *last = std::exchange(lastParsed, nullptr);
    if (last == top)
        return true;
    Block *body =
        top->getNumRegions() && !top->getRegion(0).empty() ? &top->getRegion(0).front() : nullptr;
    return body && !body->empty() && &body->back() == last;
}

StringRef SourceNames::take(const void *identity, const void *location) {
    auto found = places.empty() ? places.end() : places.find(identity);
    if (found == places.end())
        return {};
    Place place = found->second;
    places.erase(found);
    if (places.empty())
        places.shrink_and_clear();
    return place.location == location ? place.name->getKey() : StringRef();
}

StringRef Names::keep(StringRef wanted, uint32_t scope, uint32_t owner) {
    return keepTaken(source.all().find(wanted)->getKey(), scope, owner);
}

StringRef Names::keepTaken(StringRef wanted, uint32_t scope, uint32_t owner) {
    const auto *name =
        &llvm::StringMapEntry<SourceNames::Name>::GetStringMapEntryFromKeyData(wanted.begin());
    auto [number, count] = name->second;
    /* A value outside any function is visible in all of them. */
    bool visibleEverywhere = scope == 0 && wanted.front() == '%';
    if (!(visibleEverywhere && count > 1) && (invented.empty() || !invented.contains(wanted)) &&
        (count == 1 || owners.try_emplace({scope, number}, owner).first->second == owner))
        return name->getKey();
    return invent(wanted);
}

StringRef Names::invent(StringRef hint) {
    llvm::SmallString<32> stem = hint.take_front();
    if (llvm::isDigit(hint[1]))
        stem += 'v';
    for (char letter : hint.drop_front())
        stem += continuesName(letter) ? letter : '_';
    auto [first, fresh] = invented.try_emplace(stem);
    StringRef prefix = stem.str().rtrim("0123456789");
    if (fresh && !mayCollide(stem) && !mayCollide(hint) && prefix != "%arg" && prefix != "^bb")
        return first->getKey();
    unsigned &suffix = first->second;
    for (;;) {
        llvm::SmallString<32> name = stem;
        (name += '_') += llvm::utostr(++suffix);
        if (mayCollide(name))
            continue;
        if (auto [entry, free] = invented.try_emplace(name); free)
            return entry->getKey();
    }
}

StringRef Names::number(StringRef prefix) {
    uint64_t &counter = counters[prefix];
    for (;;) {
        llvm::SmallString<32> name = prefix;
        name += llvm::utostr(counter++);
        if (!mayCollide(name))
            return saver.save(name.str());
    }
}

} // namespace irstep
