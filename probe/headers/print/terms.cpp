#include "probe/headers/print/terms.h"

#include "probe/headers/print/printer.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

namespace irstep {

constexpr size_t longestKeptText = 1 << 12;
constexpr size_t longestLocationText = 400;
constexpr unsigned deepestLocation = 8;

void printHole(raw_ostream &out, WireHole kind, uint32_t first, int64_t second) {
    HoleRoom room;
    out << refOf(hole_text(&room, kind, first, second));
}

void printQuoted(raw_ostream &out, StringRef text) {
    out << '"';
    llvm::printEscapedString(text, out);
    out << '"';
}

static bool continuesKeyword(char letter) {
    return llvm::isAlnum(letter) || letter == '_' || letter == '$' || letter == '.';
}

static bool isKeyword(StringRef text) {
    return !text.empty() && (llvm::isAlpha(text[0]) || text[0] == '_') &&
           llvm::all_of(text, continuesKeyword);
}

void printKeyword(raw_ostream &out, StringRef text) {
    if (isKeyword(text))
        out << text;
    else
        printQuoted(out, text);
}

namespace {
/* Nested aliases stay aliases, so a graph of debug attributes costs its size and not its paths. */
class DialectPrinter final : public TermPrinter<DialectAsmPrinter> {
  public:
    using TermPrinter::TermPrinter;
    void printType(Type type) override { terms.print(type, out); }
    void printAttribute(Attribute attribute) override { terms.print(attribute, out); }
    void printAttributeWithoutType(Attribute attribute) override {
        terms.print(attribute, out, true);
    }
    void printSymbolName(StringRef name) override { printKeyword(out << '@', name); }
    void printResourceHandle(const AsmDialectResourceHandle &resource) override {
        terms.printResource(resource, out);
    }
    void breakLine() override { out << ' '; }
    void indent(int /*levels*/) override {}
};

class ResourcePrinter final : public AsmResourceBuilder {
  public:
    explicit ResourcePrinter(Channel &channel) : channel(channel) {}

    void buildBool(StringRef key, bool data) override {
        term = termOf(start(key) + (data ? "true" : "false"));
    }

    void buildString(StringRef key, StringRef data) override {
        std::string text = start(key);
        llvm::raw_string_ostream out(text);
        printQuoted(out, data);
        term = termOf(text);
    }

    void buildBlob(StringRef key, ArrayRef<char> data, uint32_t alignment) override {
        llvm::support::ulittle32_t little(alignment);
        std::string before =
            start(key) + "\"0x" +
            llvm::toHex(StringRef(reinterpret_cast<char *>(&little), sizeof little));
        StringRef bytes(data.data(), data.size());
        term = bytes.size() < WIRE_LEAST_WEIGHT_BYTES
                   ? termOf(before + llvm::toHex(bytes) + '"')
                   : channel_weight(&channel, textOf(before), textOf(bytes), text_of("\""));
    }

    uint32_t term = 0;

  private:
    uint32_t termOf(StringRef text) { return channel_term(&channel, textOf(text)); }
    static std::string start(StringRef key) {
        std::string text;
        llvm::raw_string_ostream out(text);
        printKeyword(out, key);
        return text + ": ";
    }

    Channel &channel;
};

} // namespace

static OpPrintingFlags neutralFlags() {
    return OpPrintingFlags()
        .elideLargeElementsAttrs(INT64_MAX)
        .printLargeElementsAttrWithHex()
        .enableDebugInfo(false, false);
}

Terms::Terms(Channel &channel, MLIRContext *context)
    : channel(channel), context(context), state(context, neutralFlags()) {}

template <typename Entity> constexpr char sigilOf = std::is_same_v<Entity, Type> ? '!' : '#';

template <typename Entity> static bool isBuiltin(Entity entity) {
    return isa<BuiltinDialect>(entity.getDialect());
}

/* These may contain themselves, and only MLIR's own printer sees the whole cycle. */
static bool isMutable(Type type) {
    return type.hasTrait<TypeTrait::IsMutable>();
}

static bool isMutable(Attribute attribute) {
    return attribute.hasTrait<AttributeTrait::IsMutable>();
}

/* A quick no for the bulk of a large array. */
template <typename Entity> static bool mayHoldHoles(Entity entity) {
    if constexpr (std::is_same_v<Entity, Type>)
        return entity && !entity.isIntOrIndexOrFloat();
    else
        return entity && !isa<IntegerAttr, FloatAttr, StringAttr, SymbolRefAttr, UnitAttr,
                              DenseElementsAttr, DenseArrayAttr>(entity);
}

static bool hasHoles(StringRef text) {
    return text.contains(char{WIRE_HOLE_OPEN});
}

template <typename Entity> std::string Terms::spellPlainly(Entity entity, bool withoutType) {
    std::string text;
    llvm::raw_string_ostream out(text);
    state.getDialectResources().clear();
    if constexpr (std::is_same_v<Entity, Type>)
        entity.print(out, state);
    else
        entity.print(out, state, withoutType);
    return text;
}

bool Terms::spellContainer(Attribute attribute, raw_ostream &out) {
    auto holdsHoles = [&](Attribute part) {
        return mayHoldHoles(part) && hasHoles(entry(part).text);
    };
    DialectPrinter printer(*this, out);
    if (auto array = dyn_cast<ArrayAttr>(attribute); array && llvm::any_of(array, holdsHoles)) {
        llvm::interleaveComma(array, out << '[', [&](Attribute part) {
            auto number = dyn_cast<IntegerAttr>(part);
            print(part, out, number && number.getType().isSignlessInteger(64));
        });
        out << ']';
        return true;
    }
    if (auto dictionary = dyn_cast<DictionaryAttr>(attribute)) {
        llvm::interleaveComma(dictionary, out << '{',
                              [&](NamedAttribute part) { printer.printEntry(part); });
        out << '}';
        return true;
    }
    return false;
}

static void replaceWhole(std::string &text, const std::string &from, StringRef to) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos;) {
        char next = text[at + from.size()];
        bool whole = !continuesKeyword(next) && next != '<';
        if (whole)
            text.replace(at, from.size(), to.data(), to.size());
        at += whole ? to.size() : from.size();
    }
}

/* MLIR prints builtin syntax with no way in, so the aliases of the parts are put in afterwards. */
template <typename Entity> std::string Terms::spellBuiltin(Entity entity, bool withoutType) {
    std::string text;
    llvm::raw_string_ostream out(text);
    if constexpr (std::is_same_v<Entity, Attribute>)
        if (spellContainer(entity, out))
            return text;
    text = spellPlainly(entity, withoutType);
    SmallVector<AsmDialectResourceHandle> used;
    for (auto &[dialect, handles] : state.getDialectResources())
        llvm::append_range(used, handles);
    auto substitute = [&](auto part) {
        StringRef spelled = mayHoldHoles(part) ? entry(part).text : "";
        if (hasHoles(spelled))
            replaceWhole(text, spellPlainly(part, false), spelled);
    };
    if (!isMutable(entity) && mayHoldHoles(entity))
        entity.walkImmediateSubElements(substitute, substitute);
    for (const AsmDialectResourceHandle &resource : used)
        if (uint32_t data = resourceEntry(resource))
            printHole(out, WIRE_HOLE_RESOURCE, of(resource.getDialect()->getNamespace()), data);
    return text;
}

template <typename Entity> std::string Terms::spell(Entity entity, bool withoutType) {
    if (isBuiltin(entity) || isMutable(entity))
        return spellBuiltin(entity, withoutType);
    std::string body;
    llvm::raw_string_ostream bodyOut(body);
    DialectPrinter printer(*this, bodyOut);
    if constexpr (std::is_same_v<Entity, Type>)
        entity.getDialect().printType(entity, printer);
    else
        entity.getDialect().printAttribute(entity, printer);

    StringRef rest = StringRef(body).drop_while(
        [](char letter) { return letter != '$' && continuesKeyword(letter); });
    bool dotted =
        llvm::isAlpha(body[0]) && (rest.empty() || (rest.front() == '<' && rest.back() == '>'));
    std::string text;
    llvm::raw_string_ostream out(text);
    out << sigilOf<Entity> << entity.getDialect().getNamespace() << (dotted ? "." : "<") << body
        << (dotted ? "" : ">");
    if constexpr (std::is_same_v<Entity, Attribute>) {
        auto typed = dyn_cast<TypedAttr>(entity);
        if (typed && !withoutType && !isa<NoneType>(typed.getType()))
            print(typed.getType(), out << " : ");
    }
    return text;
}

/* Where MLIR would use an alias, and for a dialect's own kinds that the source gave a name. */
template <typename Entity> std::string Terms::aliasFor(Entity entity) {
    if constexpr (std::is_same_v<Entity, Attribute>)
        if (isa<LocationAttr>(entity))
            return "";
    std::string name;
    llvm::raw_string_ostream out(name);
    auto *interface = entity.getDialect().template getRegisteredInterface<OpAsmDialectInterface>();
    bool wanted = printOwnAlias(entity, out) ||
                  (interface &&
                   interface->getAlias(entity, out) != OpAsmDialectInterface::AliasResult::NoAlias);
    auto suggested = sourceAliases.find(entity.getAsOpaquePointer());
    bool fromSource = suggested != sourceAliases.end() && (wanted || !isBuiltin(entity));
    if (fromSource)
        name = suggested->second;
    else if (!wanted || !isKeyword(name) || StringRef(name).contains('.'))
        return "";
    auto taken = [&](const std::string &candidate) {
        return aliasUses.contains(candidate) ||
               (!fromSource &&
                llvm::is_contained(llvm::make_second_range(sourceAliases), candidate));
    };
    std::string unique = name;
    while (taken(unique))
        unique = name + (llvm::isDigit(name.back()) ? "_" : "") + std::to_string(++aliasUses[name]);
    aliasUses.try_emplace(unique, 0);
    return sigilOf<Entity> + unique;
}

template <typename Entity> Terms::Entry Terms::makeEntry(Entity entity, bool withoutType) {
    std::string text = "<<NULL>>";
    std::string alias;
    if (entity && !survives([&] {
            text = spell(entity, withoutType);
            alias = withoutType ? "" : aliasFor(entity);
        }))
        text = "<<UNPRINTABLE>>";
    llvm::replace(text, '\n', ' ');
    if (!alias.empty()) {
        uint32_t definition = of(StringRef(text));
        text.clear();
        llvm::raw_string_ostream out(text);
        printHole(out, WIRE_HOLE_ALIAS, of(StringRef(alias)), definition);
    }
    Entry made{of(StringRef(text)), !alias.empty(),
               text.size() <= longestKeptText ? StringRef(text).copy(arena) : StringRef()};
    return entries[reinterpret_cast<uintptr_t>(entity.getAsOpaquePointer()) + withoutType] = made;
}

Terms::Entry Terms::entry(Type type) {
    auto found = entries.find(reinterpret_cast<uintptr_t>(type.getAsOpaquePointer()));
    return found != entries.end() ? found->second : makeEntry(type, false);
}

Terms::Entry Terms::entry(Attribute attribute, bool withoutType) {
    auto found =
        entries.find(reinterpret_cast<uintptr_t>(attribute.getAsOpaquePointer()) + withoutType);
    if (found != entries.end())
        return found->second;
    if (withoutType && (!attribute || !isa<TypedAttr>(attribute) || entry(attribute).isAlias))
        return entry(attribute);
    auto dense = dyn_cast_if_present<DenseElementsAttr>(attribute);
    if (!dense || isa<DenseStringElementsAttr>(dense) || dense.isSplat() ||
        dense.getRawData().size() < WIRE_LEAST_WEIGHT_BYTES ||
        !(dense.getElementType().isIntOrIndexOrFloat() || isa<ComplexType>(dense.getElementType())))
        return makeEntry(attribute, withoutType);
    std::string after = "\">";
    llvm::raw_string_ostream out(after);
    if (!withoutType)
        print(dense.getType(), out << " : ");
    StringRef bytes(dense.getRawData().data(), dense.getRawData().size());
    Entry weight{
        channel_weight(&channel, text_of("dense<\"0x"), textOf(bytes), textOf(after)), false, {}};
    return entries[reinterpret_cast<uintptr_t>(attribute.getAsOpaquePointer()) + withoutType] =
               weight;
}

void Terms::print(Type type, raw_ostream &out) {
    StringRef text = entry(type).text;
    out << (text.empty() ? StringRef(spell(type, false)) : text);
}

void Terms::print(Attribute attribute, raw_ostream &out, bool withoutType) {
    StringRef text = entry(attribute, withoutType).text;
    out << (text.empty() ? StringRef(spell(attribute, withoutType)) : text);
}

uint32_t Terms::name(StringAttr string) {
    uint32_t &term = names[string.getAsOpaquePointer()];
    return term ? term : term = of(string.getValue());
}

uint32_t Terms::resourceEntry(const AsmDialectResourceHandle &resource) {
    uint32_t &term = resources[resource.getResource()];
    if (term)
        return term;
    ResourcePrinter printer(channel);
    SetVector<AsmDialectResourceHandle> one;
    one.insert(resource);
    survives([&] {
        cast<OpAsmDialectInterface>(resource.getDialect())->buildResources(nullptr, one, printer);
    });
    return term = printer.term;
}

void Terms::printResource(const AsmDialectResourceHandle &resource, raw_ostream &out) {
    printKeyword(out, cast<OpAsmDialectInterface>(resource.getDialect())->getResourceKey(resource));
    if (uint32_t data = resourceEntry(resource))
        printHole(out, WIRE_HOLE_RESOURCE, of(resource.getDialect()->getNamespace()), data);
}

void Terms::printFloat(const APFloat &value, raw_ostream &out) {
    Builder builder(context);
    for (FloatType type : {builder.getF64Type(), builder.getF32Type(), builder.getF16Type(),
                           builder.getBF16Type(), builder.getF80Type(), builder.getF128Type()}) {
        if (&type.getFloatSemantics() == &value.getSemantics()) {
            FloatAttr::get(type, value).print(out, state, true);
            return;
        }
    }
    out << llvm::toString(value.bitcastToAPInt(), 16, false, true);
}

static void appendQuoted(std::string &text, StringRef name) {
    if (llvm::all_of(name, [](char letter) {
            return llvm::isPrint(letter) && letter != '"' && letter != '\\';
        })) {
        ((text += '"') += name) += '"';
        return;
    }
    llvm::raw_string_ostream out(text);
    printQuoted(out, name);
}

/* MLIR's own text of a location can be exponential in its size, and holds its metadata. */
static void summarize(Location location, std::string &text, unsigned depth) {
    auto nested = [&](StringRef before, Location inner, StringRef after) {
        text += before;
        if (text.size() < longestLocationText && depth < deepestLocation)
            summarize(inner, text, depth + 1);
        else
            text += "...";
        text += after;
    };
    if (auto file = dyn_cast<FileLineColRange>(location)) {
        appendQuoted(text, file.getFilename());
        (text += ':') += std::to_string(file.getStartLine());
        (text += ':') += std::to_string(file.getStartColumn());
    } else if (auto named = dyn_cast<NameLoc>(location)) {
        appendQuoted(text, named.getName());
        if (!isa<UnknownLoc>(named.getChildLoc()))
            nested("(", named.getChildLoc(), ")");
    } else if (auto call = dyn_cast<CallSiteLoc>(location)) {
        nested("callsite(", call.getCallee(), "");
        nested(" at ", call.getCaller(), ")");
    } else if (auto fused = dyn_cast<FusedLoc>(location)) {
        text += "fused[";
        for (auto [index, part] : llvm::enumerate(fused.getLocations())) {
            nested(index ? ", " : "", part, "");
            if (text.size() >= longestLocationText)
                break;
        }
        text += ']';
    } else if (auto opaque = dyn_cast<OpaqueLoc>(location)) {
        nested("", opaque.getFallbackLocation(), "");
    } else {
        text += "unknown";
    }
}

FileLineColRange Terms::firstFileOf(Location location) {
    if (auto file = dyn_cast<FileLineColRange>(location))
        return file;
    if (auto known = firstFiles.find(location.getAsOpaquePointer()); known != firstFiles.end())
        return known->second;
    SmallVector<Location, 2> own;
    if (auto named = dyn_cast<NameLoc>(location))
        own = {named.getChildLoc()};
    else if (auto call = dyn_cast<CallSiteLoc>(location))
        own = {call.getCallee(), call.getCaller()};
    else if (auto opaque = dyn_cast<OpaqueLoc>(location))
        own = {opaque.getFallbackLocation()};
    auto fused = dyn_cast<FusedLoc>(location);
    FileLineColRange first;
    for (Location part : fused ? fused.getLocations() : ArrayRef(own))
        if ((first = firstFileOf(part)))
            break;
    return firstFiles[location.getAsOpaquePointer()] = first;
}

Position Terms::position(Location location) {
    auto at = [&](FileLineColRange file, uint32_t text) {
        return file ? Position{name(file.getFilename()), file.getStartLine(), file.getStartColumn(),
                               text}
                    : Position{0, 0, 0, text};
    };
    if (isa<UnknownLoc>(location))
        return {};
    if (auto file = dyn_cast<FileLineColRange>(location))
        return at(file, 0);
    auto [known, fresh] = positions.try_emplace(location.getAsOpaquePointer());
    if (fresh) {
        std::string text = "loc(";
        summarize(location, text, 0);
        known->second = at(firstFileOf(location), of(StringRef(text + ")")));
    }
    return known->second;
}

} // namespace irstep
