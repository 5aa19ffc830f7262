#include "probe/mirror/forms.h"

#include "probe/capture.h"

#include "mlir/IR/RegionKindInterface.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace irstep {

bool passesOwnChecks(Operation *op) {
    if (llvm::is_contained(op->getOperands(), Value()))
        return false;
    return passes([&] {
        OperationName name = op->getName();
        return success(succeeded(name.verifyInvariants(op)) &&
                       (op->hasTrait<OpTrait::IsIsolatedFromAbove>() ||
                        op->hasTrait<OpTrait::SymbolTable>() ||
                        succeeded(name.verifyRegionInvariants(op))));
    });
}

static uint32_t traitsOf(Operation *op, bool sound) {
    bool pure = false;
    if (auto effects = dyn_cast<MemoryEffectOpInterface>(op); effects && sound)
        survives([&] { pure = effects.hasNoEffect(); });
    const std::pair<bool, WireTrait> facts[] = {
        {op->hasTrait<OpTrait::IsTerminator>(), WIRE_TRAIT_TERMINATOR},
        {op->hasTrait<OpTrait::IsIsolatedFromAbove>(), WIRE_TRAIT_ISOLATED},
        {op->hasTrait<OpTrait::SymbolTable>(), WIRE_TRAIT_SYMBOL_TABLE},
        {op->hasTrait<OpTrait::NoTerminator>(), WIRE_TRAIT_NO_TERMINATOR},
        {!op->isRegistered(), WIRE_TRAIT_UNREGISTERED},
        {op->hasTrait<OpTrait::ConstantLike>(), WIRE_TRAIT_CONSTANT},
        {op->hasTrait<OpTrait::IsCommutative>(), WIRE_TRAIT_COMMUTATIVE},
        {isa<RegionBranchOpInterface>(op), WIRE_TRAIT_REGION_BRANCH},
        {op->hasTrait<OpTrait::ReturnLike>(), WIRE_TRAIT_RETURN_LIKE},
        {pure, WIRE_TRAIT_NO_MEMORY_EFFECT},
        {op->hasTrait<OpTrait::HasRecursiveMemoryEffects>(), WIRE_TRAIT_RECURSIVE_EFFECTS},
    };
    uint32_t traits = 0;
    for (auto [holds, trait] : facts)
        traits |= holds ? trait : 0;
    return traits;
}

void Forms::putDictionary(Bytes &bytes, DictionaryAttr dictionary,
                          SmallVectorImpl<SymbolRefAttr> &references) {
    bytes.put(dictionary ? dictionary.size() : 0);
    if (!dictionary)
        return;
    for (NamedAttribute entry : dictionary) {
        llvm::SmallString<32> name;
        llvm::raw_svector_ostream out(name);
        printKeyword(out, entry.getName());
        Attribute value = entry.getValue();
        bytes.put(terms.of(name.str()));
        bytes.put(isa<UnitAttr>(value) ? 0 : terms.of(value));
        if (!isa<TypedAttr, TypeAttr, DenseArrayAttr>(value))
            value.walk<WalkOrder::PreOrder>([&](SymbolRefAttr reference) {
                references.push_back(reference);
                return WalkResult::skip();
            });
    }
}

const Form *Forms::make(Operation *op, ArrayRef<OperandFacts> operands, bool sound,
                        const Syntax *syntax) {
    Form form;
    form.sound = sound;
    form.traits = traitsOf(op, sound || syntax) | (syntax ? WIRE_TRAIT_CUSTOM_SYNTAX : 0);
    ArrayRef<StringAttr> inherent = op->getName().getAttributeNames();
    size_t size = op->getPropertiesStorageSize();
    form.hasFlatProperties = size == 0 || (size == inherent.size() * sizeof(Attribute) &&
                                           llvm::none_of(inherent, [](StringAttr name) {
                                               return name.getValue().ends_with("SegmentSizes");
                                           }));
    form.symbol = op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
    auto assembly = op->getNumRegions() ? dyn_cast<OpAsmOpInterface>(op) : nullptr;
    Bytes bytes;
    bytes.put(terms.name(op->getName().getIdentifier()), form.traits);
    bytes.put(assembly ? terms.of(assembly.getDefaultDialect()) : 0);
    bytes.put(form.symbol ? terms.name(form.symbol) : 0, op->getNumSuccessors());
    bytes.put(op->getNumRegions());
    for (Region &region : op->getRegions())
        bytes.put(op->isRegistered() && !mayHaveSSADominance(region));
    bytes.put(operands.size());
    for (const OperandFacts &operand : operands)
        bytes.put(terms.of(operand.type));
    bytes.put(op->getNumResults());
    for (Type type : op->getResultTypes())
        bytes.put(terms.of(type));

    Attribute properties;
    survives([&] { properties = op->getPropertiesAsAttribute(); });
    auto named = dyn_cast_if_present<DictionaryAttr>(properties);
    SmallVector<SymbolRefAttr> references;
    bytes.put(properties && !named ? terms.of(properties) : 0);
    putDictionary(bytes, named, references);
    putDictionary(bytes, op->getRawDictionaryAttrs(), references);
    SmallVector<StringAttr> parts;
    bytes.put(references.size());
    for (SymbolRefAttr reference : references) {
        bytes.put(terms.of(Attribute(reference)));
        parts.push_back(reference.getRootReference());
        for (FlatSymbolRefAttr nested : reference.getNestedReferences())
            parts.push_back(nested.getAttr());
    }
    if (syntax)
        bytes.append(syntax->text);

    form.term = terms.of(bytes.text());
    const Form *&known = byTerm[(uint64_t{form.term} * 2) + sound];
    if (!known) {
        form.references = ArrayRef(parts).copy(arena);
        known = new (arena) Form(form);
    }
    return known;
}

const Form *Forms::of(Operation *op, uint64_t content, ArrayRef<OperandFacts> operands,
                      Standing standing, Numbering &numbering) {
    /* A printer names a value, so its text does not tell two equal operands apart. */
    for (auto [index, operand] : llvm::enumerate(operands))
        if (operand.firstEqual != index)
            content = llvm::hash_combine(content, index, operand.firstEqual);
    llvm::SmallDenseMap<Block *, size_t, 4> firsts;
    for (auto [index, successor] : llvm::enumerate(op->getSuccessors()))
        content =
            llvm::hash_combine(content, index, firsts.try_emplace(successor, index).first->second);
    content >>= 1; /* DenseMap reserves the highest keys */
    bool printable = standing != Standing::dangling;
    bool shareable = printable && op->getNumRegions() == 0;
    if (const Form *known = shareable ? byContent.lookup(content) : nullptr)
        return known;

    /* Until a conversion commits, a new terminator stands before the one that it replaces. */
    bool early = standing == Standing::converting && op->hasTrait<OpTrait::IsTerminator>() &&
                 op->getBlock() && op->getNextNode();
    if (const Form *known = shareable && early ? earlyByContent.lookup(content) : nullptr)
        return known;

    Capture silence(op->getContext());
    checks++;
    bool sound = printable && passesOwnChecks(op);
    Syntax syntax;
    bool custom = (sound || early) && printSyntax(op, terms, numbering, syntax);
    const Form *form = make(op, operands, sound, custom ? &syntax : nullptr);
    if (shareable && (sound || early) && !syntax.namesNodes)
        (sound ? byContent : earlyByContent)[content] = form;
    return form;
}

} // namespace irstep
