/* What the printers of custom syntax share, for ops and for a dialect's types and attributes. */
#ifndef PROBE_HEADERS_PRINT_PRINTER_H
#define PROBE_HEADERS_PRINT_PRINTER_H

#include "probe/headers/print/terms.h"
#include "probe/headers/version.h"

namespace irstep {

template <typename Base> class TermPrinter : public VersionedPrinter<Base> {
  public:
    TermPrinter(Terms &terms, raw_ostream &out) : terms(terms), out(out) {}

    raw_ostream &getStream() const override { return out; }
    void printFloat(const APFloat &value) override { terms.printFloat(value, out); }
    void printKeywordOrString(StringRef keyword) override { printKeyword(out, keyword); }
    void printString(StringRef string) override { printQuoted(out, string); }

    LogicalResult printAlias(Attribute attribute) override {
        if (!terms.entry(attribute).isAlias)
            return failure();
        this->printAttribute(attribute);
        return success();
    }

    LogicalResult printAlias(Type type) override {
        if (!terms.entry(type).isAlias)
            return failure();
        this->printType(type);
        return success();
    }

    void printEntry(NamedAttribute entry) override {
        printKeyword(out, entry.getName());
        if (isa<UnitAttr>(entry.getValue()))
            return;
        out << " = ";
        this->printAttribute(entry.getValue());
    }

  protected:
    LogicalResult pushCyclicPrinting(const void *identity) override {
        return success(cycle.insert(identity));
    }
    void popCyclicPrinting() override { cycle.pop_back(); }

    Terms &terms;
    raw_ostream &out;

  private:
    SetVector<const void *> cycle;
};

} // namespace irstep

#endif
