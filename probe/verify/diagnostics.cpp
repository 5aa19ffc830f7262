#include "probe/verify/diagnostics.h"

namespace irstep {

/* A pass may emit a remark for each op. Past this many ops searched, those go unplaced. */
constexpr size_t mostSearchedOps = 20'000'000;

static void encodeWith(Diagnostic &diagnostic, Terms &terms, Bytes &out, uint32_t op,
                       function_ref<uint32_t(Diagnostic &)> opOfNote) {
    auto putRow = [&](Diagnostic &row, uint32_t id) {
        Position at = terms.position(row.getLocation());
        out.put(id, terms.of(StringRef(row.str())), at.file, at.line, at.column);
    };
    /* The op itself stands above its diagnostic. */
    auto notes = llvm::make_filter_range(diagnostic.getNotes(), [](Diagnostic &note) {
        return !StringRef(note.str()).starts_with("see current operation: ");
    });
    static_assert(static_cast<int>(DiagnosticSeverity::Error) == WIRE_ERROR &&
                  static_cast<int>(DiagnosticSeverity::Remark) == WIRE_REMARK);
    out.put(diagnostic.getSeverity());
    putRow(diagnostic, op);
    out.put(std::distance(notes.begin(), notes.end()));
    for (Diagnostic &note : notes)
        putRow(note, opOfNote(note));
}

void encodeUnplaced(Diagnostic &diagnostic, Terms &terms, Bytes &out) {
    encodeWith(diagnostic, terms, out, 0, [](Diagnostic &) { return 0U; });
}

/* Rewrites give their new ops the old one's location. Of the ops at a location, the one is meant
 * that the message names, or else that fails its own verifier, or else that a pattern is working
 * on. If that leaves several, it cannot be told. */
OpNode *Diagnostics::search(Operation *scope, Location location, StringRef message) {
    if (!scope || isa<UnknownLoc>(location) || searched > mostSearchedOps)
        return nullptr;
    Operation *found = nullptr;
    std::optional<std::tuple<bool, bool, bool>> best;
    scope->walk([&](Operation *op) {
        searched++;
        if (op->getLoc() != location)
            return;
        const OpNode *node = mirror.find(op);
        std::tuple evidence = {message.contains(op->getName().getStringRef()),
                               node && node->form && !node->form->sound,
                               node && control.running_rule && node->id == control.running_op};
        if (!best || evidence >= *best)
            found = evidence == best ? nullptr : op;
        best = std::max(best.value_or(evidence), evidence);
    });
    return found ? mirror.nodeFor(found) : nullptr;
}

OpNode *Diagnostics::definitionNamedBy(StringRef message, OpNode *user) {
    unsigned index = 0;
    if (!user || !user->real || !message.consume_front("operand #") ||
        message.consumeInteger(10, index) || !message.starts_with(" does not dominate") ||
        index >= user->real->getNumOperands())
        return nullptr;
    Value value = user->real->getOperand(index);
    Operation *op = value.getDefiningOp();
    if (Block *block = op ? nullptr : value.getParentBlock())
        op = block->isEntryBlock() || block->empty() ? block->getParentOp() : &block->front();
    return op ? mirror.nodeFor(op) : nullptr;
}

OpNode *Diagnostics::encode(Diagnostic &diagnostic, Operation *scope, Bytes &out) {
    std::string message = diagnostic.str();
    Location location = diagnostic.getLocation();
    OpNode *op = std::exchange(emitter, nullptr);
    if (!op || emitterLocation != location.getAsOpaquePointer())
        op = search(scope, location, message);
    encodeWith(diagnostic, terms, out, op ? mirror.idOf(op) : 0, [&](Diagnostic &note) {
        OpNode *other = definitionNamedBy(message, op);
        if (!other && note.getLocation() == location && !StringRef(note.str()).contains("user"))
            other = op;
        if (!other)
            other = search(scope, note.getLocation(), note.str());
        return other ? mirror.idOf(other) : 0;
    });
    return op;
}

void Diagnostics::encodeError(OpNode *op, const Twine &message, Bytes &out) {
    Position at = terms.position(op->real->getLoc());
    out.put(WIRE_ERROR, op->id, terms.of(StringRef(message.str())), at.file, at.line, at.column, 0);
}

} // namespace irstep
