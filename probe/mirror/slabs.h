/* Memory for the mirror's nodes and tables. Large IR takes tens of megabytes, and in small pages
 * the faults and the misses cost as much as a comparison of all of it. */
#ifndef PROBE_MIRROR_SLABS_H
#define PROBE_MIRROR_SLABS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Allocator.h"

#include <sys/mman.h>

namespace irstep {

class HugePages : public llvm::AllocatorBase<HugePages> {
  public:
    static void *Allocate(size_t size, size_t alignment) {
        void *slab = llvm::allocate_buffer(size, alignmentFor(size, alignment));
        if (size >= hugePage)
            madvise(slab, size, MADV_HUGEPAGE);
        return slab;
    }

    static void Deallocate(const void *slab, size_t size, size_t alignment) {
        llvm::deallocate_buffer(const_cast<void *>(slab), size, alignmentFor(size, alignment));
    }

  private:
    static constexpr size_t hugePage = 2 << 20;

    static size_t alignmentFor(size_t size, size_t alignment) {
        return size >= hugePage ? hugePage : alignment;
    }
};

/* Ops that were made one after another get neighbouring buckets, and so share lines of the cache.
 */
template <typename Pointer> struct ByAddress : llvm::DenseMapInfo<Pointer> {
    static unsigned getHashValue(const void *address) {
        return reinterpret_cast<uintptr_t>(address) >> 6;
    }
};

template <typename Pointer, typename Mapped>
using AddressMap = llvm::DenseMap<Pointer, Mapped, ByAddress<Pointer>>;

/* Each slab is twice the size of the last. */
using Slabs = llvm::BumpPtrAllocatorImpl<HugePages, 1 << 14, 1 << 14, 1>;

} // namespace irstep

#endif
