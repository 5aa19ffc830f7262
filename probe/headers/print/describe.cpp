/* The parts of a form that take MLIR's printer, and the engine's way to the terms. */
#include "probe/headers/print/syntax.h"

#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace irstep {

/* A context destroys its diagnostic handlers, which is how the probe hears of its end. */
Terms *terms_new(Channel *channel, void *context) {
    using Notice = std::unique_ptr<void, void (*)(void *)>;
    auto *mlir = static_cast<MLIRContext *>(context);
    mlir->getDiagEngine().registerHandler(
        [notice = Notice(context, session_forget)](Diagnostic &) { return failure(); });
    return new Terms(*channel, mlir);
}

void terms_free(Terms *terms) {
    delete terms;
}

uint32_t terms_type(Terms *terms, Uniqued type) {
    return terms->of(Type::getFromOpaquePointer(type));
}

Position terms_position(Terms *terms, Uniqued location) {
    return location ? terms->position(Location::getFromOpaquePointer(location)) : Position{};
}

Text location_file(Uniqued location, uint32_t *line, uint32_t *column) {
    auto place = Location::getFromOpaquePointer(location)->findInstanceOf<FileLineColLoc>();
    *line = place ? place.getLine() : 0;
    *column = place ? place.getColumn() : 0;
    return textOf(place ? place.getFilename().getValue() : "");
}

static void putDictionary(Terms &terms, Bytes *bytes, DictionaryAttr dictionary,
                          SmallVectorImpl<SymbolRefAttr> &references) {
    BYTES_PUT(bytes, dictionary ? dictionary.size() : 0);
    if (!dictionary)
        return;
    for (NamedAttribute entry : dictionary) {
        llvm::SmallString<32> name;
        llvm::raw_svector_ostream out(name);
        printKeyword(out, entry.getName());
        Attribute value = entry.getValue();
        BYTES_PUT(bytes, terms.of(name.str()), isa<UnitAttr>(value) ? 0 : terms.of(value));
        if (!isa<TypedAttr, TypeAttr, DenseArrayAttr>(value))
            value.walk<WalkOrder::PreOrder>([&](SymbolRefAttr reference) {
                references.push_back(reference);
                return WalkResult::skip();
            });
    }
}

static void putAttributes(Terms &terms, Operation *op, Description *out) {
    Attribute properties;
    survives([&] { properties = op->getPropertiesAsAttribute(); });
    auto named = dyn_cast_if_present<DictionaryAttr>(properties);
    SmallVector<SymbolRefAttr> references;
    BYTES_PUT(&out->attributes, properties && !named ? terms.of(properties) : 0);
    putDictionary(terms, &out->attributes, named, references);
    putDictionary(terms, &out->attributes, op->getRawDictionaryAttrs(), references);
    BYTES_PUT(&out->attributes, references.size());
    for (SymbolRefAttr reference : references) {
        BYTES_PUT(&out->attributes, terms.of(Attribute(reference)));
        LIST_ADD(out->references, terms.name(reference.getRootReference()));
        for (FlatSymbolRefAttr nested : reference.getNestedReferences())
            LIST_ADD(out->references, terms.name(nested.getAttr()));
    }
}

static bool hasFlatProperties(Operation *op) {
    ArrayRef<StringAttr> inherent = op->getName().getAttributeNames();
    size_t size = op->getPropertiesStorageSize();
    return size == 0 || (size == inherent.size() * sizeof(Attribute) &&
                         llvm::none_of(inherent, [](StringAttr name) {
                             return name.getValue().ends_with("SegmentSizes");
                         }));
}

void op_describe(Terms *terms, Mirror *mirror, Operation *op, bool is_sound, bool is_printable,
                 Description *out) {
    bool hasSyntax = is_printable && printSyntax(op, *terms, mirror, *out);
    bool isPure = false;
    if (auto effects = dyn_cast<MemoryEffectOpInterface>(op); effects && (is_sound || hasSyntax))
        survives([&] { isPure = effects.hasNoEffect(); });
    out->traits =
        (hasSyntax ? WIRE_TRAIT_CUSTOM_SYNTAX : 0) | (isPure ? WIRE_TRAIT_NO_MEMORY_EFFECT : 0);
    out->has_flat_properties = hasFlatProperties(op);
    if (auto symbol = op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName()))
        out->symbol = textOf(symbol.getValue());
    if (auto assembly = op->getNumRegions() ? dyn_cast<OpAsmOpInterface>(op) : nullptr)
        out->default_dialect = terms->of(assembly.getDefaultDialect());
    putAttributes(*terms, op, out);
}

void op_suggest_name(Operation *op, Bytes *out) {
    auto take = [&](Value /*result*/, StringRef name) {
        out->count = 0;
        bytes_append(out, textOf(name));
    };
    if (auto naming = dyn_cast<OpAsmOpInterface>(op))
        survives([&] { naming.getAsmResultNames(take); });
}

void type_print(Uniqued type, Bytes *out) {
    BytesStream(*out) << Type::getFromOpaquePointer(type);
}

void attribute_print(Uniqued attribute, Bytes *out) {
    BytesStream(*out) << Attribute::getFromOpaquePointer(attribute);
}

void module_print(Operation *module, Bytes *out) {
    OpPrintingFlags flags;
    flags.enableDebugInfo(false).skipRegions(false).assumeVerified();
    flags.elideLargeElementsAttrs(INT64_MAX).elideLargeResourceString(INT64_MAX);
    BytesStream stream(*out);
    module->print(stream, flags);
}

} // namespace irstep
