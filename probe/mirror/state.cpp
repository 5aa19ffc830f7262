/* Reads one op's or block's own state, and names its values. */
#include "probe/guard.h"
#include "probe/mirror/mirror.h"

#include "llvm/Support/xxhash.h"

namespace irstep {

/* With more operands than this, equal ones are found through a table. */
constexpr unsigned mostSearchedOperands = 16;

static Type operandType(const OpNode *node, unsigned index) {
    const ValueNode *known = node->refs[index].value;
    if (!known)
        return {};
    return known->destroyed ? known->type : node->real->getOperand(index).getType();
}

/* The node's refs must match the op's. */
static uint64_t contentOf(const OpNode *node) {
    Operation *op = node->real;
    auto word = [](auto entity) {
        return reinterpret_cast<uintptr_t>(entity.getAsOpaquePointer());
    };
    SmallVector<uint64_t, 16> words = {
        word(op->getName()), word(op->getRawDictionaryAttrs()),
        op->getPropertiesStorageSize() ? static_cast<size_t>(op->hashProperties()) : 0,
        (uint64_t{op->getNumOperands()} << 32) + op->getNumSuccessors()};
    for (unsigned i = 0, count = op->getNumOperands(); i < count; i++)
        words.push_back(word(operandType(node, i)));
    for (unsigned i = 0; i < node->resultCount; i++)
        words.push_back(word(op->getResult(i).getType()));
    return llvm::xxh3_64bits(
        ArrayRef(reinterpret_cast<const uint8_t *>(words.data()), words.size_in_bytes()));
}

/* It follows no operand, so it is several times as quick as contentOf. A value that gets another
 * type, or is destroyed, makes suspects of its users by itself. */
static uint64_t fingerprintOf(const OpNode *node) {
    Operation *op = node->real;
    uint64_t hash = op->getNumOperands();
    auto stir = [&](const void *word) {
        hash = llvm::rotl((hash ^ reinterpret_cast<uintptr_t>(word)) * 0x9e3779b97f4a7c15, 29);
    };
    stir(op->getName().getAsOpaquePointer());
    stir(op->getRawDictionaryAttrs().getAsOpaquePointer());
    stir(op->getLoc().getAsOpaquePointer());
    if (!node->form->hasFlatProperties)
        hash += op->hashProperties();
    else if (size_t size = op->getPropertiesStorageSize())
        llvm::for_each(
            ArrayRef(op->getPropertiesStorage().as<const void **>(), size / sizeof(void *)), stir);
    for (OpOperand &operand : op->getOpOperands())
        stir(operand.get().getAsOpaquePointer());
    for (BlockOperand &successor : op->getBlockOperands())
        stir(successor.get());
    for (unsigned i = 0; i < node->resultCount; i++)
        stir(op->getResult(i).getType().getAsOpaquePointer());
    return hash | 1;
}

bool Mirror::isPlainlyUnchanged(const OpNode *node) const {
    return !node->suspected && !node->dangles && !blind && node->fingerprint == fingerprintOf(node);
}

bool Mirror::refsMatch(const OpNode *node) const {
    Operation *op = node->real;
    if (node->refCount != op->getNumOperands() + op->getNumSuccessors())
        return false;
    const Use *use = node->refs;
    auto matches = [&](const void *identity) {
        const ValueNode *known = use++->value;
        return known ? known->identity == identity && !known->destroyed : !identity;
    };
    return llvm::all_of(op->getOpOperands(),
                        [&](OpOperand &one) { return matches(one.get().getAsOpaquePointer()); }) &&
           llvm::all_of(op->getBlockOperands(),
                        [&](BlockOperand &one) { return matches(one.get()); });
}

bool Mirror::differs(OpNode *node) const {
    if (isPlainlyUnchanged(node))
        return false;
    return !refsMatch(node) || contentOf(node) != node->content ||
           node->location != node->real->getLoc().getAsOpaquePointer();
}

bool Mirror::isOnlyRedirected(OpNode *node) {
    Operation *op = node->real;
    if (node->dangles || op->getNumSuccessors() || node->refCount != op->getNumOperands() ||
        refsMatch(node))
        return false;
    bool hasNull = false;
    for (auto [use, operand] : llvm::zip(ArrayRef(node->refs, node->refCount), op->getOperands())) {
        if (!use.value || use.value->destroyed)
            return false;
        hasNull |= !operand;
    }
    lacksOperands |= hasNull;
    return hasNull || contentOf(node) == node->content;
}

/* Returns whether any ref changed. */
bool Mirror::relink(OpNode *node) {
    Operation *op = node->real;
    SmallVector<ValueNode *> targets;
    for (OpOperand &operand : op->getOpOperands())
        targets.push_back(nodeFor(operand.get()));
    for (Block *successor : op->getSuccessors()) {
        hasSeenBranches = true;
        ValueNode *destroyed =
            successor && !find(successor) ? destroyedValues.lookup(successor) : nullptr;
        if (successor && !destroyed)
            idOf(nodeFor(successor));
        targets.push_back(successor && !destroyed ? &nodeFor(successor)->label : destroyed);
    }
    bool changed = targets.size() != node->refCount;
    if (changed) {
        for (Use &use : MutableArrayRef(node->refs, node->refCount))
            use.set(nullptr);
        if (targets.size() > node->refCount)
            node->refs = allocate<Use>(targets.size()).data();
        refCount += targets.size() - std::exchange(node->refCount, targets.size());
    }
    node->dangles = false;
    for (auto [use, target] : llvm::zip(MutableArrayRef(node->refs, node->refCount), targets)) {
        node->dangles |= target && target->destroyed;
        if (use.value == target)
            continue;
        changed = true;
        if (infersReplacements && target && use.value && use.value->destroyed && use.value->type &&
            !std::exchange(use.value->replaced, true))
            replacements.push_back({use.value, {target->id}});
        use.user = node;
        use.set(target);
    }
    return changed;
}

void Mirror::setType(ValueNode *value, Type type) {
    if (std::exchange(value->type, type) == type || !value->uses)
        return;
    value->retyped = true;
    lostValues.push_back(value);
}

void Mirror::describe(OpNode *node, uint64_t content) {
    Operation *op = node->real;
    unsigned count = op->getNumOperands();
    SmallVector<OperandFacts> operands;
    DenseMap<ValueNode *, uint32_t> firsts;
    for (uint32_t i = 0; i < count; i++) {
        ValueNode *value = node->refs[i].value;
        uint32_t first =
            count > mostSearchedOperands ? firsts.try_emplace(value, i).first->second : 0;
        while (node->refs[first].value != value)
            first++;
        operands.push_back({operandType(node, i), first});
    }
    size_t checks = forms.checks;
    Standing standing = converting ? Standing::converting : Standing::ordinary;
    node->form =
        forms.of(op, content, operands, node->dangles ? Standing::dangling : standing, *this);
    node->content = content;
    node->checked = forms.checks != checks && node->form->sound ? round : 0;
    for (auto [result, type] : llvm::zip(node->results(), op->getResultTypes()))
        setType(&result, type);
}

static uint8_t flagsOf(const OpNode *node, bool converting) {
    return node->mark | (node->form->sound || converting ? 0 : WIRE_OP_INVALID);
}

void Mirror::writeState(OpNode *node) {
    Operation *op = node->real;
    node->location = op->getLoc().getAsOpaquePointer();
    node->sentFlags = flagsOf(node, converting);
    edits.number(node->form->term).number(node->sentFlags).position(terms.position(op->getLoc()));
    ArrayRef refs(node->refs, node->refCount);
    for (ArrayRef<Use> part :
         {refs.take_front(op->getNumOperands()), refs.drop_front(op->getNumOperands())}) {
        edits.number(part.size());
        for (const Use &use : part) {
            edits.ref(use.value ? use.value->id : 0);
            if (use.value && !use.value->mirrored)
                strayValues.push_back(use.value);
        }
    }
    if (node->dangles)
        changes.dangling.push_back(node);
}

void Mirror::writeInsertion(OpNode *node, uint32_t parent, uint32_t after) {
    idOf(node);
    relink(node);
    describe(node, contentOf(node));
    node->fingerprint = fingerprintOf(node);
    nameResults(node, node->block() ? node->block()->scope : 0);
    edits.start(WIRE_EDIT_OP_INSERT, node->id).place(parent, after);
    writeState(node);
    edits.number(node->resultCount);
    for (ValueNode &result : node->results()) {
        edits.name(result.name);
        result.mirrored = true;
    }
    if (node->original)
        edits.start(WIRE_EDIT_CLONE, node->id).number(1).ref(node->original);
}

/* Then the op's form changes through no fault of its own. */
bool Mirror::usesRetypedValue(const OpNode *node) const {
    for (unsigned i = 0, count = node->real->getNumOperands(); i < count; i++)
        if (const ValueNode *value = node->refs[i].value)
            if (value->retyped || value->type != operandType(node, i))
                return true;
    return false;
}

void Mirror::refresh(OpNode *node, bool reprint) {
    bool dangled = node->dangles;
    bool relinked = (dangled || !refsMatch(node)) && relink(node);
    uint64_t content = contentOf(node);
    bool relocated = node->location != node->real->getLoc().getAsOpaquePointer();
    const Form *before = node->form;
    bool edited = content != node->content && !usesRetypedValue(node);
    if (relinked || content != node->content || reprint || dangled != node->dangles)
        describe(node, content);
    node->fingerprint = fingerprintOf(node);
    bool changed = relinked || relocated || node->form->term != before->term;
    if (!changed && flagsOf(node, converting) == node->sentFlags && dangled == node->dangles)
        return;
    edits.start(WIRE_EDIT_OP_UPDATE, node->id);
    writeState(node);
    changes.touched.push_back(node);
    if (!changed)
        return;
    if (before->symbol != node->form->symbol) {
        changes.symbols.push_back(before->symbol);
        changes.definitions.push_back(node);
    }
    noteEdge(node);
    if (!node->dangles && (relinked || edited))
        noteIfSilent(WIRE_SAW_SILENT_CHANGE, node);
}

/* A rewriter announces each operand that it gives a replacement. If those account for all that it
 * has announced, nothing else need be read. Replacing keeps equal operands equal, so the form still
 * fits. False if the op must be read whole. */
bool Mirror::redirect(OpNode *node, WideChange &change) {
    Operation *op = node->real;
    if (node->dangles || !node->form->sound ||
        node->refCount != op->getNumOperands() + op->getNumSuccessors())
        return false;
    llvm::sort(change.uses);
    change.uses.erase(llvm::unique(change.uses), change.uses.end());
    SmallVector<std::pair<Use *, ValueNode *>, 2> changed;
    llvm::SmallDenseMap<ValueNode *, ValueNode *, 2> successors;
    for (Use *use : change.uses) {
        size_t index = use - node->refs;
        ValueNode *before = index < op->getNumOperands() ? use->value : nullptr;
        ValueNode *now = before ? nodeFor(op->getOperand(index)) : nullptr;
        if (!now || now->destroyed || !now->mirrored || before->retyped ||
            op->getOperand(index).getType() != before->type ||
            successors.try_emplace(before, now).first->second != now)
            return false;
        if (now != before && !before->replaced && !infersReplacements)
            return false;
        if (now != before)
            changed.emplace_back(use, now);
    }
    if (change.announcements > changed.size())
        return false;
    for (auto [use, now] : changed) {
        if (use->value->destroyed && !std::exchange(use->value->replaced, true))
            replacements.push_back({use->value, {now->id}});
        use->set(now);
        node->fingerprint = 0;
        edits.start(WIRE_EDIT_OP_OPERAND, node->id).number(use - node->refs).ref(now->id);
        changes.redirected.push_back(use);
    }
    if (!changed.empty())
        noteIfSilent(WIRE_SAW_SILENT_CHANGE, node);
    return true;
}

void Mirror::readArguments(BlockNode *node) {
    Block::BlockArgListType real = node->real->getArguments();
    auto same = [](ValueNode *known, BlockArgument argument) {
        return known->identity == argument.getAsOpaquePointer() &&
               known->type == argument.getType();
    };
    if (llvm::equal(node->arguments, real, same))
        return;
    DenseMap<const void *, ValueNode *> old;
    for (ValueNode *known : node->arguments)
        old[known->identity] = known;
    ArrayRef<ValueNode *> before =
        std::exchange(node->arguments, allocate<ValueNode *>(real.size()));
    for (auto [known, argument] : llvm::zip(node->arguments, real)) {
        known = old.lookup(argument.getAsOpaquePointer());
        old.erase(argument.getAsOpaquePointer());
        if (!known) {
            known = new (arena) ValueNode{argument.getAsOpaquePointer(), argument.getType()};
            known->id = ++control.nodes;
        }
        setType(known, argument.getType());
    }
    for (ValueNode *gone : before) {
        if (!old.contains(gone->identity))
            continue;
        gone->mirrored = false;
        destroyedValues[gone->identity] = gone;
        release(gone);
    }
    if (!node->mirrored)
        return;
    edits.start(WIRE_EDIT_BLOCK_ARGUMENTS, node->id);
    writeArguments(node);
    noteBlockChange(node);
    if (node->parent()->born != round && node->announced != round)
        noteIfSilent(WIRE_SAW_SILENT_CHANGE, node->parent());
}

void Mirror::writeArguments(BlockNode *node) {
    edits.number(node->arguments.size());
    for (auto [known, real] : llvm::zip(node->arguments, node->real->getArguments())) {
        known->name =
            nameFromSource(*known, real.getLoc().getAsOpaquePointer(), node->scope, "%arg");
        known->mirrored = true;
        edits.ref(known->id).number(terms.of(known->type)).name(known->name);
    }
}

/* A value that has had a name keeps it. */
const char *Mirror::nameFromSource(const ValueNode &value, const void *location, uint32_t scope,
                                   StringRef prefix) {
    StringRef wanted = value.name ? value.name : names.source.take(value.identity, location);
    if (wanted.empty())
        return names.number(prefix).data();
    return (names.mayCollide(wanted) ? names.keep(wanted, scope, value.id) : wanted).data();
}

static std::string suggestedName(Operation *op) {
    std::string name;
    if (auto naming = dyn_cast<OpAsmOpInterface>(op))
        survives([&] { naming.getAsmResultNames([&](Value, StringRef hint) { name = hint; }); });
    return name;
}

void Mirror::nameResults(OpNode *node, uint32_t scope) {
    MutableArrayRef<ValueNode> results = node->results();
    if (results.empty() || llvm::all_of(results, [](ValueNode &one) { return one.name; })) {
        for (ValueNode &result : results)
            if (!StringRef(result.name).contains('#'))
                result.name = nameFromSource(result, nullptr, scope, "%");
        return;
    }
    SmallVector<std::pair<size_t, StringRef>, 2> groups;
    for (auto [index, result] : llvm::enumerate(results)) {
        StringRef wanted =
            names.source.take(result.identity, node->real->getLoc().getAsOpaquePointer());
        if (!wanted.empty() && (index == 0 || !groups.empty()))
            groups.emplace_back(index, names.keepTaken(wanted, scope, result.id));
    }
    if (groups.empty()) {
        std::string hint =
            results.size() == 1 && node->form->sound ? suggestedName(node->real) : "";
        groups.emplace_back(0, hint.empty() ? names.number("%") : names.invent("%" + hint));
    }
    size_t end = results.size();
    for (auto [start, stem] : llvm::reverse(groups)) {
        for (size_t i = start; i < end; i++)
            results[i].name =
                (end - start == 1 ? stem : names.save(stem + "#" + Twine(i - start))).data();
        end = start;
    }
}

uint32_t Mirror::scopeWithin(OpNode *node) {
    uint32_t outer = node->block() ? node->block()->scope : 0;
    return outer || node->form->has(WIRE_TRAIT_SYMBOL_TABLE) ? outer : node->id;
}

/* The one case in which a name changes: it moves into a function that has the same one. */
void Mirror::rescope(MutableArrayRef<ValueNode> values, uint32_t scope) {
    StringRef given;
    for (ValueNode &value : values) {
        auto [stem, index] = StringRef(value.name).split('#');
        if (index.empty() || index == "0")
            given = names.mayCollide(stem) ? names.keep(stem, scope, value.id) : stem;
        if (given == stem)
            continue;
        value.name = (index.empty() ? given : names.save(given + "#" + index)).data();
        edits.start(WIRE_EDIT_RENAME, value.id).name(value.name);
    }
}

void Mirror::rescope(OpNode *node) {
    rescope(node->results(), node->block()->scope);
    for (BlockChain &region : node->regions())
        for (BlockNode *block = region.first; block; block = block->next)
            rescope(block);
}

void Mirror::rescope(BlockNode *node) {
    uint32_t scope = scopeWithin(node->parent());
    if (std::exchange(node->scope, scope) == scope)
        return;
    rescope(node->label, scope);
    for (ValueNode *argument : node->arguments)
        if (argument->mirrored)
            rescope(*argument, scope);
    for (OpNode *op = node->ops.first; op; op = op->next)
        rescope(op);
}

} // namespace irstep
