/* The parser verifies what it has read. This hash shows that the IR has not changed since, in
 * a fraction of the time that a second verification takes. */
#ifndef PROBE_VERIFY_HASH_H
#define PROBE_VERIFY_HASH_H

#include "mlir/IR/Operation.h"

namespace irstep {

using namespace mlir;

class IrHash {
  public:
    /* The parser may move the ops of `top` into another op that is just like it. */
    static uint64_t of(Operation *top) {
        IrHash sum;
        sum.add(top, true);
        return sum.hash | 1;
    }

  private:
    void stir(const void *word) {
        hash = llvm::rotl((hash ^ reinterpret_cast<uintptr_t>(word)) * 0x9e3779b97f4a7c15, 29);
    }

    void add(Operation *op, bool isTop) {
        stir(isTop ? nullptr : op);
        stir(op->getName().getAsOpaquePointer());
        stir(op->getRawDictionaryAttrs().getAsOpaquePointer());
        hash += op->getPropertiesStorageSize() ? static_cast<size_t>(op->hashProperties()) : 0;
        for (OpOperand &operand : op->getOpOperands())
            stir(operand.get().getAsOpaquePointer());
        for (BlockOperand &successor : op->getBlockOperands())
            stir(successor.get());
        for (unsigned i = 0; i < op->getNumResults(); i++)
            stir(op->getResult(i).getType().getAsOpaquePointer());
        for (Region &region : op->getRegions()) {
            for (Block &block : region) {
                stir(isTop && region.hasOneBlock() ? nullptr : &block);
                for (BlockArgument argument : block.getArguments()) {
                    stir(argument.getAsOpaquePointer());
                    stir(argument.getType().getAsOpaquePointer());
                }
                for (Operation &inner : block)
                    add(&inner, false);
            }
            stir(nullptr);
        }
    }

    uint64_t hash = 1;
};

} // namespace irstep

#endif
