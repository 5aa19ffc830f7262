#include "probe/hooks/run.h"

#include "probe/guard.h"

namespace irstep {

/* By default, IR of up to this size gets full checks while the budget lasts. An op costs 1 to
 * compare and `verificationCost` to verify; the budget is worth a few hundredths of a second. */
constexpr size_t largestFullyCheckedIr = 2000;
constexpr int64_t initialFullCheckBudget = 300'000;
constexpr int64_t verificationCost = 8;
/* What a pass's drivers may spend on comparing their scopes. */
constexpr size_t comparedOpsPerPass = 200'000;
constexpr size_t comparisonsPerPass = 32;

/* In ops of a usual width. */
static size_t sizeOf(const Mirror &mirror) {
    return std::max(mirror.opCount, mirror.refCount / 4);
}

Run::Run(Channel &channel, Rules &rules, ContextState &state)
    : channel(channel), rules(rules), state(state),
      mirror(channel.control(), state.terms, state.sourceNames),
      diagnostics(channel.control(), state.terms, mirror), fullCheckBudget(initialFullCheckBudget) {
    calls.channel = &channel;
}

uint32_t Run::symbolAround(OpNode *op) {
    for (; op; op = op->parent())
        if (op->form && op->form->symbol)
            return state.terms.name(op->form->symbol);
    return 0;
}

bool Run::symbolMatches(OpNode *op) const {
    const char *globs = channel.control().only_symbols;
    for (; op && *globs; op = op->parent())
        if (op->form->symbol && (matchesAny(globs, op->form->symbol.str()) ||
                                 matchesAny(globs, "@" + op->form->symbol.str())))
            return true;
    return !*globs;
}

Frame &Run::begin(WireFrameKind kind, StringRef name, StringRef detail, OpNode *op, uint32_t rule) {
    CLOCK_PAUSED(&channel.control());
    installGuard();
    Bytes bytes;
    bytes.put(kind, channel.term(name), channel.term(detail), op->id,
              state.terms.name(nameOf(op).getIdentifier()), symbolAround(op),
              clock_read_net(clock()));
    channel.send(WIRE_FRAME_BEGIN, bytes.text());
    Frame fresh{kind, op, rule, steps(), steps(), steps()};
    const char *globs = channel.control().only_passes;
    fresh.passMatches = !*globs || (!frames.empty() && frame().passMatches) ||
                        (kind == WIRE_FRAME_PASS && matchesAny(globs, name.str()));
    if (kind == WIRE_FRAME_PASS || kind == WIRE_FRAME_TRANSFORM)
        fresh.passRule = kind == WIRE_FRAME_PASS ? rule : frame().passRule;
    fresh.workLimit =
        fresh.isDriver() || kind == WIRE_FRAME_TRANSFORM
            ? frame().workLimit
            : mirror.compared + comparedOpsPerPass + (comparisonsPerPass * mirror.opCount);
    return frames.emplace_back(fresh);
}

void Run::end(bool succeeded) {
    CLOCK_PAUSED(&channel.control());
    channel.send(WIRE_FRAME_END, Bytes()
                                     .put(succeeded ? WIRE_OUTCOME_SUCCESS : WIRE_OUTCOME_FAILURE,
                                          clock_read_net(clock()))
                                     .text());
    frames.pop_back();
}

OpNode *Run::load(Operation *op) {
    installGuard();
    OpNode *node = mirror.addRoot(op);
    StringRef opName = op->getName().getStringRef();
    auto location = op->getLoc()->findInstanceOf<FileLineColLoc>();
    StringRef file = location ? location.getFilename().getValue() : "";
    begin(frames.empty() ? WIRE_FRAME_RUN : WIRE_FRAME_AUXILIARY, file, "", node,
          rules.named(WIRE_STEP_PASS, "outside a pass", opName));
    if (verdicts.empty())
        channel.control().open_root = node->id;
    verdicts.emplace_back(node, mirror, diagnostics);
    Cause cause{rules.named(WIRE_STEP_LOAD, file, opName), node};
    cause.verifying = node;
    if (uint64_t hash = std::exchange(state.verifiedHash, 0);
        hash && !checksFully() && hash == IrHash::of(op))
        verdicts.back().trustOnce();
    cause.symbol = symbolAround(node);
    send(cause);
    frame().comparedAt = steps();
    return node;
}

void Run::unload(bool succeeded) {
    ring_retire(&channel.ring, root()->id);
    mirror.dropRoot(root());
    verdicts.pop_back();
    end(succeeded);
}

void Run::resume() {
    installGuard();
    Cause cause{frame().rule, root()};
    cause.verifying = root();
    if (mirror.syncBlindly(root()))
        send(cause);
    frame().workLimit =
        mirror.compared + comparedOpsPerPass + (comparisonsPerPass * mirror.opCount);
}

bool Run::checksFully() const {
    uint32_t check = channel.control().check;
    return check == WIRE_CHECK_FULL ||
           (check == WIRE_CHECK_AUTO && sizeOf(mirror) <= largestFullyCheckedIr &&
            fullCheckBudget > 0);
}

void Run::compare(OpNode *scope) {
    if (!scope->real)
        return;
    mirror.suspectWithin(scope);
    for (Frame &open : frames) {
        if (holds(scope, open.op)) {
            open.comparedAt = steps();
            open.mayHaveChanged = false;
        }
    }
}

void Run::expectChanges() {
    for (Frame &open : frames) {
        open.mayHaveChanged = true;
        open.compilerVerified = false;
    }
}

bool Run::compareIfAffordable(OpNode *scope) {
    if (mirror.compared > frame().workLimit)
        return false;
    compare(scope);
    return true;
}

bool Run::sync(Cause &cause) {
    CLOCK_PAUSED(&channel.control());
    llvm::SaveAndRestore working(isWorking, true);
    cause.symbol = symbolAround(cause.op);
    if (!root()->real)
        return false;
    if (changedElsewhere.load(std::memory_order_relaxed) && changedElsewhere.exchange(false)) {
        cause.mustAnnounce = false;
        cause.verifying = root();
        return mirror.syncBlindly(root());
    }
    if (checksFully()) {
        compare(root());
        fullCheckBudget -= static_cast<int64_t>(sizeOf(mirror));
        frame().workLimit += mirror.opCount;
    }
    return mirror.sync();
}

WireVerdict Run::judge(const Cause &cause) {
    Verdict &verdict = verdicts.back();
    verdict.note(mirror.changes);
    if (mirror.converting || defersVerdicts)
        return WIRE_PENDING;
    if (!root()->real)
        return WIRE_UNCHECKED;
    OpNode *wholly = cause.verifying;
    if (cause.isRewrite && mirror.lacksOperands && mirror.changes.dangling.empty()) {
        verdict.putOff(root());
    } else if (!mirror.edits.empty() || wholly || !verdict.isKnown()) {
        if (checksFully()) {
            wholly = root();
            fullCheckBudget -= verificationCost * static_cast<int64_t>(sizeOf(mirror));
        }
        verdict.judge(wholly, cause.isRewrite && !wholly);
        for (Frame &open : frames)
            if (wholly && holds(wholly, open.op))
                open.verifiedAt = steps() + 1;
    }
    if (!verdict.isKnown())
        return WIRE_UNCHECKED;
    return verdict.isValid() ? WIRE_VALID : WIRE_INVALID;
}

bool Run::isLargeAndValid() const {
    return sizeOf(mirror) > largestFullyCheckedIr && !mirror.hasNews() &&
           verdicts.back().isKnown() && verdicts.back().isValid();
}

bool Run::isValidModule() const {
    Operation *op = root()->real;
    return op && !op->getBlock() && op->getName().getStringRef() == "builtin.module" &&
           verdicts.back().isKnown() && verdicts.back().isValid();
}

bool Run::isValidSoFar() {
    CLOCK_PAUSED(&channel.control());
    llvm::SaveAndRestore working(isWorking, true);
    verdicts.back().judge(checksFully() ? root() : nullptr);
    return verdicts.back().isValid();
}

void Run::sendReasons() {
    for (size_t i = 0; i < mirror.changes.touched.size() && !reasons.empty(); i++) {
        OpNode *op = mirror.changes.touched[i];
        for (const auto &reason : llvm::make_range(reasons.equal_range(op)))
            channel.send(WIRE_REASON, Bytes().put(op->id).text(), reason.second);
        reasons.erase(op);
    }
}

void Run::sendFaults() {
    Verdict &verdict = verdicts.back();
    if (verdict.faults.text() == sentFaults)
        return;
    sentFaults = verdict.faults.text();
    channel.send(WIRE_FAULTS, Bytes().put(verdict.faultCount).text(), sentFaults);
    for (const Bytes &observation : verdict.observations)
        channel.send(WIRE_OBSERVATION, observation.text());
}

void Run::observe(WireObservation kind, OpNode *op) {
    channel.send(WIRE_OBSERVATION, Bytes().put(kind, op->id).text());
}

/* So that what the compiler printed is stored with the step that printed it. Unlike
 * ring_wait_for_stderr, this costs a silent step no system call. */
void Run::waitForStderr() {
    uint64_t position = llvm::errs().tell();
    if (std::exchange(stderrPosition, position) != position)
        channel.wait(WIRE_WAITING_FOR_STDERR);
}

uint32_t Run::send(const Cause &cause) {
    CLOCK_PAUSED(&channel.control());
    WireControl &control = channel.control();
    llvm::SaveAndRestore working(isWorking, true);
    WireVerdict verdict = judge(cause);
    uint32_t suspectFrom =
        cause.suspectFrom || verdict != WIRE_INVALID ? cause.suspectFrom : uncheckedFrom;
    if (verdict != WIRE_PENDING && (verdict != WIRE_UNCHECKED || !uncheckedFrom))
        uncheckedFrom = verdict == WIRE_UNCHECKED ? steps() + 1 : 0;
    waitForStderr();
    if (!defersVerdicts)
        sendFaults();
    sendReasons();
    calls.send();
    if (cause.observation)
        observe(*cause.observation, cause.op);
    SmallPtrSet<OpNode *, 8> reported;
    for (auto [kind, op] : mirror.changes.silent)
        if (cause.mustAnnounce && reported.insert(op).second)
            observe(kind, op);
    mirror.changes.clear();
    for (uint32_t id : ArrayRef(control.retired_roots, std::exchange(control.retired_count, 0)))
        mirror.edits.start(WIRE_EDIT_OP_ERASE, id);

    Position at = state.terms.position(Location::getFromOpaquePointer(cause.op->location));
    message.clear();
    message.put(cause.rule, cause.op->id, cause.symbol, at.file, at.line, at.column, cause.parent,
                verdict, cause.attempt, cause.nanoseconds, cause.undoes, suspectFrom,
                mirror.opCount, control.nodes);
    channel.send(WIRE_STEP, message.text(), mirror.edits.text());
    mirror.edits.clear();
    uint32_t number = control.steps + 1;
    __atomic_store_n(&control.steps, number, __ATOMIC_RELAXED);
    __atomic_store_n(&control.running_rule, 0, __ATOMIC_RELAXED);
    for (Frame &open : frames)
        if (open.comparedAt + 1 == number && !open.mayHaveChanged)
            open.comparedAt = number;

    bool invalid =
        verdict == WIRE_PENDING || cause.isRewrite ? wasInvalid : verdict == WIRE_INVALID;
    if (!std::exchange(wasInvalid, invalid) && invalid &&
        __atomic_load_n(&control.pause_on_invalid, __ATOMIC_RELAXED))
        __atomic_store_n(&control.step_limit, number, __ATOMIC_RELAXED);
    if (number >= __atomic_load_n(&control.step_limit, __ATOMIC_RELAXED))
        channel.wait(WIRE_PAUSED_AFTER_STEP);
    return number;
}

void Run::recordIfChanged(Cause cause) {
    CLOCK_PAUSED(&channel.control());
    if (sync(cause))
        send(cause);
}

void Run::catchUp(OpNode *scope) {
    CLOCK_PAUSED(&channel.control());
    rewrites.finish();
    Cause cause{frame().rule, frame().op};
    if (scope && scope->isLive() && compareIfAffordable(scope))
        cause.verifying = scope;
    recordIfChanged(cause);
}

void Run::verifyAsBackstop() {
    CLOCK_PAUSED(&channel.control());
    Frame &open = frame();
    Verdict &verdict = verdicts.back();
    if (open.verifiedAt >= steps() || !verdict.isValid() || !open.op->isLive() || defersVerdicts)
        return;
    llvm::SaveAndRestore working(isWorking, true);
    Cause cause{rules.of(WIRE_STEP_DRIVER, "full verification", nameOf(open.op)), open.op};
    cause.suspectFrom = open.verifiedAt + 1;
    cause.symbol = symbolAround(open.op);
    verdict.judge(open.op);
    if (!verdict.isValid())
        send(cause);
    trustVerified();
}

void Run::trustVerified() {
    for (Frame &covered : frames)
        if (holds(frame().op, covered.op))
            covered.verifiedAt = steps();
}

bool Run::leavesBackstopToPass() const {
    const Frame &outer = frames[frames.size() - 2];
    return outer.kind == WIRE_FRAME_PASS && outer.op == frames.back().op && !checksFully();
}

void Run::noteVerified(OpNode *op) {
    frame().compilerVerified = op == frame().op && !opaque;
}

void Run::report(Diagnostic &diagnostic) {
    CLOCK_PAUSED(&channel.control());
    if (verifying && diagnostic.getSeverity() == DiagnosticSeverity::Error)
        return;
    Bytes bytes;
    OpNode *op = diagnostics.encode(diagnostic, root()->real, bytes);
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error && !frame().firstError)
        frame().firstError = op;
    channel.send(WIRE_DIAGNOSTIC, bytes.text());
}

} // namespace irstep
