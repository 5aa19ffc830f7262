#include "probe/headers/print/syntax.h"

#include "probe/headers/print/printer.h"

#include "llvm/ADT/StringExtras.h"

namespace irstep {
namespace {

class HolePrinter final : public TermPrinter<OpAsmPrinter> {
  public:
    HolePrinter(Operation *op, Terms &terms, Mirror *mirror, raw_ostream &out)
        : TermPrinter(terms, out), op(op), mirror(mirror) {}

    bool expressible = true;
    bool namesNodes = false;

    void printType(Type type) override { printHole(out, WIRE_HOLE_TYPE, terms.of(type)); }
    void printAttribute(Attribute attribute) override {
        printHole(out, WIRE_HOLE_ATTRIBUTE, terms.of(attribute));
    }
    void printAttributeWithoutType(Attribute attribute) override {
        printHole(out, WIRE_HOLE_ATTRIBUTE, terms.entry(attribute, true).term);
    }
    void printSymbolName(StringRef name) override {
        printAsTerm(WIRE_HOLE_SYMBOL, [&](raw_ostream &text) { printKeyword(text << '@', name); });
    }
    void printResourceHandle(const AsmDialectResourceHandle &resource) override {
        printAsTerm(WIRE_HOLE_ATTRIBUTE,
                    [&](raw_ostream &text) { terms.printResource(resource, text); });
    }

    void breakLine() override { printHole(out, WIRE_HOLE_NEWLINE, std::max(2 * depth, 0)); }
    void indent(int levels) override { depth += levels; }
    void printOptionalLocationSpecifier(Location /*location*/) override {}

    void printOperand(Value value) override { printOperand(value, out); }
    void printOperand(Value value, raw_ostream &to) override {
        auto argument = dyn_cast_if_present<BlockArgument>(value);
        if (std::optional<unsigned> index = operandIndex(value)) {
            printHole(to, WIRE_HOLE_OPERAND, *index);
        } else if (value && value.getDefiningOp() == op) {
            printHole(to, WIRE_HOLE_RESULT, cast<OpResult>(value).getResultNumber());
        } else if (argument && argument.getOwner()->getParentOp() == op &&
                   argument.getOwner()->isEntryBlock()) {
            printHole(to, WIRE_HOLE_ARGUMENT, argument.getParentRegion()->getRegionNumber(),
                      argument.getArgNumber());
        } else {
            namesNodes = true;
            printHole(to, WIRE_HOLE_VALUE, mirror_value_id(mirror, value.getAsOpaquePointer()));
        }
    }

    void printRegionArgument(BlockArgument argument, ArrayRef<NamedAttribute> attributes,
                             bool omitType) override {
        printOperand(argument);
        if (!omitType) {
            out << ": ";
            printType(argument.getType());
        }
        printOptionalAttrDict(attributes, {});
    }

    void printSuccessor(Block *successor) override {
        SuccessorRange all = op->getSuccessors();
        std::optional<unsigned> index = indexFrom(nextSuccessor, all, successor);
        expressible &= index.has_value();
        printHole(out, WIRE_HOLE_SUCCESSOR, index.value_or(0));
    }

    void printSuccessorAndUseList(Block *successor, ValueRange operands) override {
        printSuccessor(successor);
        if (operands.empty())
            return;
        llvm::interleaveComma(operands, out << '(', [&](Value value) { printOperand(value); });
        llvm::interleaveComma(operands.getTypes(), out << " : ",
                              [&](Type type) { printType(type); });
        out << ')';
    }

    void printOptionalAttrDict(ArrayRef<NamedAttribute> all, ArrayRef<StringRef> elided) override {
        printDictionary(" {", all, elided);
    }
    void printOptionalAttrDictWithKeyword(ArrayRef<NamedAttribute> all,
                                          ArrayRef<StringRef> elided) override {
        printDictionary(" attributes {", all, elided);
    }

    void printCustomOrGenericOp(Operation *nested) override { printNested(nested, false); }
    void printGenericOp(Operation *nested, bool withName) override {
        expressible &= withName;
        printNested(nested, true);
    }

    void printRegion(Region &region, bool entryArguments, bool terminators,
                     bool emptyBlock) override {
        expressible &= region.getParentOp() == op;
        printHole(out, WIRE_HOLE_REGION, region.getRegionNumber(),
                  (entryArguments ? WIRE_REGION_ENTRY_ARGUMENTS : 0) |
                      (terminators ? WIRE_REGION_TERMINATOR : 0) |
                      (emptyBlock ? WIRE_REGION_EMPTY_BLOCK : 0));
    }

    /* Here a value has one name for life. */
    void shadowRegionArgs(Region & /*region*/, ValueRange /*names*/) override {
        expressible = false;
    }

    void printAffineMapOfSSAIds(AffineMapAttr attribute, ValueRange operands) override {
        if (!attribute)
            return;
        AffineMap map = attribute.getValue();
        llvm::interleaveComma(map.getResults(), out, [&](AffineExpr expression) {
            printAffineExprOfSSAIds(expression, operands.take_front(map.getNumDims()),
                                    operands.drop_front(map.getNumDims()));
        });
    }

    void printAffineExprOfSSAIds(AffineExpr expression, ValueRange dimensions,
                                 ValueRange symbols) override {
        std::string text;
        llvm::raw_string_ostream(text) << expression;
        for (StringRef rest = text; !rest.empty();) {
            char letter = rest.front();
            rest = rest.drop_front();
            unsigned index = 0;
            if ((letter != 'd' && letter != 's') || rest.consumeInteger(10, index)) {
                out << letter;
                continue;
            }
            out << (letter == 's' ? "symbol(" : "");
            printOperand((letter == 's' ? symbols : dimensions)[index]);
            out << (letter == 's' ? ")" : "");
        }
    }

  private:
    /* Printers mostly go through operands and successors in order. */
    template <typename Range, typename Item>
    static std::optional<unsigned> indexFrom(unsigned &next, Range all, Item item) {
        for (unsigned tried = 0; tried < all.size(); tried++) {
            unsigned index = (next + tried) % all.size();
            if (all[index] == item) {
                next = index + 1;
                return index;
            }
        }
        return std::nullopt;
    }

    /* An op's own results and arguments are seldom its operands, and there may be many of both. */
    std::optional<unsigned> operandIndex(Value value) {
        bool isOwn =
            value && (value.getDefiningOp() == op ||
                      (isa<BlockArgument>(value) && value.getParentBlock()->getParentOp() == op &&
                       value.getParentBlock()->isEntryBlock()));
        return isOwn && op->getNumOperands() > WIDE_OPERANDS
                   ? std::nullopt
                   : indexFrom(nextOperand, op->getOperands(), value);
    }

    void printAsTerm(WireHole kind, function_ref<void(raw_ostream &)> print) {
        llvm::SmallString<64> text;
        llvm::raw_svector_ostream stream(text);
        print(stream);
        printHole(out, kind, terms.of(text.str()));
    }

    void printDictionary(const char *opening, ArrayRef<NamedAttribute> all,
                         ArrayRef<StringRef> elided) {
        const char *separator = opening;
        for (NamedAttribute entry : all) {
            if (llvm::is_contained(elided, entry.getName().getValue()))
                continue;
            out << std::exchange(separator, ", ");
            printEntry(entry);
        }
        out << (separator == opening ? "" : "}");
    }

    void printNested(Operation *nested, bool generic) {
        expressible &= nested->getParentOp() == op && nested->getNumRegions() == 0;
        namesNodes = true;
        printHole(out, WIRE_HOLE_NESTED_OP, mirror_id(mirror, mirror_op(mirror, nested)), generic);
    }

    Operation *op;
    Mirror *mirror;
    unsigned nextOperand = 0, nextSuccessor = 0;
    int depth = 0;
};

} // namespace

bool printSyntax(Operation *op, Terms &terms, Mirror *mirror, Description &description) {
    if (!op->isRegistered())
        return false;
    llvm::SmallString<128> whole;
    llvm::raw_svector_ostream wholeOut(whole);
    HolePrinter printer(op, terms, mirror, wholeOut);
    if (!survives([&] { op->getName().printAssembly(op, printer, ""); }) || !printer.expressible)
        return false;
    StringRef rest = whole;
    if (!rest.consume_front(op->getName().getStringRef()))
        return false;
    BytesStream out(description.syntax);
    for (size_t end = 0; (end = rest.find('\n')) != StringRef::npos; rest = rest.substr(end + 1))
        printHole(out << rest.take_front(end), WIRE_HOLE_NEWLINE, 0);
    out << rest;
    description.names_nodes = printer.namesNodes;
    return true;
}

} // namespace irstep
