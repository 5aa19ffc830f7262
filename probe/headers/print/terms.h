/* The types, attributes and locations of one MLIR context, as terms. They are told apart by
 * identity, and the user's printing flags do not change their text. */
#ifndef PROBE_HEADERS_PRINT_TERMS_H
#define PROBE_HEADERS_PRINT_TERMS_H

#include "probe/headers/engine.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/StringMap.h"

namespace irstep {

void printHole(raw_ostream &out, WireHole kind, uint32_t first, int64_t second = -1);
void printQuoted(raw_ostream &out, StringRef text);
void printKeyword(raw_ostream &out, StringRef text);

struct Terms {
    Terms(Channel &channel, MLIRContext *context);

    struct Entry {
        uint32_t term = 0;
        bool isAlias = false;
        StringRef text; /* empty if it is too long to keep */
    };

    Entry entry(Type type);
    Entry entry(Attribute attribute, bool withoutType = false);
    template <typename Entity> uint32_t of(Entity entity) { return entry(entity).term; }
    uint32_t of(StringRef text) { return channel_term(&channel, textOf(text)); }

    /* The string itself, with no quotes. */
    uint32_t name(StringAttr string);
    Position position(Location location);

    /* Prints the text of its term. */
    void print(Type type, raw_ostream &out);
    void print(Attribute attribute, raw_ostream &out, bool withoutType = false);
    /* Prints the resource's key, and a hole that makes a listing of the IR include its data. */
    void printResource(const AsmDialectResourceHandle &resource, raw_ostream &out);
    void printFloat(const APFloat &value, raw_ostream &out);

    /* The source file gave this name to the type or attribute at `identity`. */
    void suggestAlias(const void *identity, StringRef name) {
        sourceAliases[identity] = name.str();
    }

  private:
    template <typename Entity> Entry makeEntry(Entity entity, bool withoutType);
    template <typename Entity> std::string spell(Entity entity, bool withoutType);
    template <typename Entity> std::string spellBuiltin(Entity entity, bool withoutType);
    template <typename Entity> std::string spellPlainly(Entity entity, bool withoutType);
    template <typename Entity> std::string aliasFor(Entity entity);
    bool spellContainer(Attribute attribute, raw_ostream &out);
    FileLineColRange firstFileOf(Location location);
    uint32_t resourceEntry(const AsmDialectResourceHandle &resource);

    Channel &channel;
    MLIRContext *context;
    AsmState state; /* it numbers the distinct attributes */
    llvm::BumpPtrAllocator arena;
    DenseMap<uintptr_t, Entry> entries; /* by identity, + 1 without the type */
    DenseMap<const void *, uint32_t> names, resources;
    DenseMap<const void *, Position> positions;
    DenseMap<const void *, FileLineColRange> firstFiles;
    DenseMap<const void *, std::string> sourceAliases;
    llvm::StringMap<unsigned> aliasUses;
};

} // namespace irstep

#endif
