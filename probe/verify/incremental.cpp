#include "probe/verify/incremental.h"

#include "probe/capture.h"
#include "probe/verify/tokens.h"

#include "mlir/IR/RegionKindInterface.h"

namespace irstep {

constexpr int64_t budgetPerStep = 24;
constexpr int64_t wideCost = 8;

bool holds(const OpNode *ancestor, const OpNode *op) {
    while (op && op != ancestor)
        op = op->parent();
    return op != nullptr;
}

OpNode *commonAncestor(OpNode *first, OpNode *second) {
    if (!first || !second)
        return first ? first : second;
    SmallPtrSet<OpNode *, 16> above;
    for (OpNode *op = second; op; op = op->parent())
        above.insert(op);
    while (first->parent() && !above.contains(first))
        first = first->parent();
    return first;
}

/* MLIR checks an op's place and operands while it verifies the isolated op around it. */
static OpNode *isolatedAround(OpNode *op) {
    while (op->parent()) {
        op = op->parent();
        if (op->form->has(WIRE_TRAIT_ISOLATED))
            break;
    }
    return op;
}

bool IncrementalCheck::afford(int64_t cost) {
    if (budget <= 0)
        return false;
    budget -= cost;
    return true;
}

void IncrementalCheck::note(const Changes &changes) {
    budget += budgetPerStep;
    auto forgetTrees = [&](OpNode *op) {
        if (op->real && !regionsWithTrees.empty())
            for (Region &region : op->real->getRegions())
                if (regionsWithTrees.erase(&region))
                    dominance.invalidate(&region);
    };
    for (OpNode *op : changes.touched) {
        forgetTrees(op);
        for (StringAttr name : op->form->references)
            symbolUsers[name].insert(op);
        if (!std::exchange(op->awaitsVerdict, true))
            pending.touched.push_back(op);
    }
    /* An op's verifier may look at where its operands come from. */
    for (Use *use : changes.redirected) {
        if (!afford(wideCost * use->user->refCount))
            pending.redirected.push_back(use);
        else if (!std::exchange(use->user->awaitsVerdict, true))
            pending.touched.push_back(use->user);
    }
    llvm::for_each(changes.rewired, forgetTrees);
    pending.moved.append(changes.moved);
    pending.blocks.append(changes.blocks);
    pending.rewired.append(changes.rewired);
    pending.symbols.append(changes.symbols);
    pending.definitions.append(changes.definitions);
    symbolCount += static_cast<int64_t>(changes.definitions.size());
    if (changes.symbolErased || !changes.definitions.empty())
        tables.reset();
}

bool IncrementalCheck::isDefinedFor(Value value, OpNode *user) {
    if (!value)
        return false;
    OpNode *definition = value.getDefiningOp() ? mirror.find(value.getDefiningOp()) : nullptr;
    BlockNode *home = definition ? definition->block() : mirror.find(value.getParentBlock());
    if (!home || !home->mirrored)
        return false;
    for (; user->block() && user->block()->chain != home->chain; user = user->parent())
        if (user->parent()->form->has(WIRE_TRAIT_ISOLATED))
            return false;
    if (!user->block())
        return false;
    Region *region = home->real->getParent();
    if (user->block() == home)
        return !definition || definition->order < user->order ||
               (region->hasOneBlock() && !dominance.hasSSADominance(region));
    if (!home->previous)
        return true;
    if (!regionsWithTrees.contains(region)) {
        if (budget <= 0)
            return true;
        budget -= 4 * static_cast<int64_t>(region->getBlocks().size());
        dominance.invalidate(region);
        regionsWithTrees.insert(region);
    }
    return dominance.dominates(home->real, user->block()->real);
}

bool IncrementalCheck::operandsAreDefined(OpNode *op) {
    return !op->parent() || llvm::all_of(op->real->getOperands(),
                                         [&](Value value) { return isDefinedFor(value, op); });
}

bool endsWell(Block &block) {
    if ((block.isEntryBlock() && !block.hasNoPredecessors()) || !tokensFit(block))
        return false;
    if (!block.empty() && block.back().mightHaveTrait<OpTrait::IsTerminator>())
        return true;
    return block.getParent()->hasOneBlock() &&
           block.getParentOp()->mightHaveTrait<OpTrait::NoTerminator>();
}

static bool branchesWell(Operation *op) {
    return llvm::all_of(op->getSuccessors(), [&](Block *successor) {
        return successor && !op->getNextNode() && successor->getParent() == op->getParentRegion() &&
               !successor->isEntryBlock();
    });
}

static bool dialectAttributesFit(Operation *op) {
    return llvm::all_of(op->getRawDictionaryAttrs(), [&](NamedAttribute entry) {
        Dialect *dialect = entry.getNameDialect();
        return !dialect || passes([&] { return dialect->verifyOperationAttribute(op, entry); });
    });
}

bool IncrementalCheck::fitsItself(OpNode *op) {
    Operation *real = op->real;
    /* These depend on nothing but their form, which has passed. */
    bool isSelfContained =
        op->form->sound && !op->regionCount &&
        (op->form->has(WIRE_TRAIT_CONSTANT) || real->hasTrait<OpTrait::Elementwise>()) &&
        !llvm::is_contained(real->getOperands(), Value());
    if (!branchesWell(real) ||
        !(isSelfContained || mirror.wasJustChecked(op) || passesOwnChecks(real)) ||
        !dialectAttributesFit(real) || !tokensFit(real))
        return false;
    if (!real->isRegistered() && real->getDialect() &&
        !real->getDialect()->allowsUnknownOperations())
        return false;
    return op->form->has(WIRE_TRAIT_ISOLATED) ||
           llvm::all_of(real->getRegions(),
                        [](Region &region) { return llvm::all_of(region, endsWell); });
}

bool IncrementalCheck::usersAreDominated(OpNode *op) {
    for (Value result : op->real->getResults()) {
        for (Operation *user : result.getUsers()) {
            OpNode *node = afford(1) ? mirror.find(user) : nullptr;
            if (budget <= 0)
                return true;
            if (node && node->mirrored && !isDefinedFor(result, node))
                return false;
        }
    }
    return true;
}

/* For an op that moved, or whose blocks changed. Ops may also ask for a certain parent. */
bool IncrementalCheck::bodyFits(OpNode *op, bool direct) {
    for (BlockChain &region : op->regions()) {
        for (BlockNode *block = region.first; block; block = block->next) {
            if (direct && !endsWell(*block->real))
                return false;
            for (OpNode *inner = block->ops.first; inner; inner = inner->next) {
                if (!afford(direct ? 4 : 1))
                    return true;
                if (!operandsAreDefined(inner) || (direct && !fitsItself(inner)) ||
                    !bodyFits(inner, false))
                    return false;
            }
        }
    }
    return true;
}

bool IncrementalCheck::symbolsResolve(OpNode *op) {
    auto user = op->form->references.empty() ? nullptr : dyn_cast<SymbolUserOpInterface>(op->real);
    if (!user || !op->parent() || (!tables && !afford(symbolCount)))
        return true;
    if (!tables)
        tables.emplace();
    return passes([&] { return user.verifySymbolUses(*tables); });
}

bool IncrementalCheck::looksInvalid(OpNode *op) {
    return !fitsItself(op) || !operandsAreDefined(op) || !symbolsResolve(op) ||
           (op->block() && !endsWell(*op->block()->real));
}

OpNode *IncrementalCheck::suspectOfSymbols() {
    for (OpNode *op : pending.definitions) {
        if (!op->isLive() || !op->parent() || !op->parent()->form->has(WIRE_TRAIT_SYMBOL_TABLE) ||
            !op->form->symbol || !afford(symbolCount / 8))
            continue;
        for (OpNode *other = op->chain->first; other; other = other->next)
            if (other != op && other->form->symbol == op->form->symbol)
                return op->parent();
    }
    SmallPtrSet<Attribute, 8> seen;
    for (StringAttr name : pending.symbols) {
        auto users = name && seen.insert(name).second ? symbolUsers.find(name) : symbolUsers.end();
        if (users == symbolUsers.end())
            continue;
        users->second.remove_if([](OpNode *op) { return !op->real; });
        for (OpNode *op : users->second)
            if (op->mirrored && afford(4) && !symbolsResolve(op))
                return op->root();
    }
    for (OpNode *op : llvm::concat<OpNode *>(pending.touched, pending.moved))
        if (op->isLive() && !symbolsResolve(op))
            return op->root();
    return nullptr;
}

OpNode *IncrementalCheck::suspectOfOps(OpNode *covered) {
    auto isOpen = [&](OpNode *op) {
        return op->isLive() && !(covered && op != covered && holds(covered, op));
    };
    OpNode *suspect = nullptr;
    auto check = [&](OpNode *op, function_ref<bool()> fits) {
        if (isOpen(op) && !(suspect && holds(suspect, op->parent())) && !fits())
            suspect = commonAncestor(suspect, isolatedAround(op));
    };
    /* Verifying `covered` misses a consumer in it whose producer is outside. */
    for (OpNode *op : pending.touched)
        if (op->isLive() && !tokensFit(op->real))
            suspect = commonAncestor(suspect, isolatedAround(op));
    for (OpNode *op : pending.touched)
        check(op, [&] {
            return fitsItself(op) && operandsAreDefined(op) &&
                   (op == covered || !op->form->has(WIRE_TRAIT_ISOLATED) || bodyFits(op, true));
        });
    for (Use *use : pending.redirected) {
        OpNode *op = use->user;
        size_t index = use - op->refs;
        check(op, [&] {
            return index >= op->real->getNumOperands() ||
                   isDefinedFor(op->real->getOperand(index), op);
        });
    }
    for (OpNode *op : pending.moved)
        check(op, [&] {
            return fitsItself(op) && operandsAreDefined(op) && usersAreDominated(op) &&
                   bodyFits(op, false);
        });
    for (BlockNode *block : pending.blocks)
        if (block->real && block->mirrored && block->parent() != covered)
            check(block->parent(), [&] { return endsWell(*block->real); });
    SmallPtrSet<OpNode *, 8> seen;
    for (OpNode *op : pending.rewired)
        if (op != covered && seen.insert(op).second)
            check(op, [&] { return bodyFits(op, true); });
    return suspect;
}

OpNode *IncrementalCheck::takeSuspect(OpNode *covered) {
    OpNode *suspect = nullptr;
    if (!covered || covered->parent()) {
        suspect = suspectOfOps(covered);
        if (!suspect)
            suspect = suspectOfSymbols();
    }
    for (OpNode *op : pending.touched)
        op->awaitsVerdict = false;
    pending.clear();
    return suspect;
}

} // namespace irstep
