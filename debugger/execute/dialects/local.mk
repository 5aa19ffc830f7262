libcore_a_SOURCES += \
	debugger/execute/dialects/affine.c \
	debugger/execute/dialects/arith.c \
	debugger/execute/dialects/control.c \
	debugger/execute/dialects/linalg.c \
	debugger/execute/dialects/llvm.c \
	debugger/execute/dialects/math.c \
	debugger/execute/dialects/memref.c \
	debugger/execute/dialects/shape.c \
	debugger/execute/dialects/sparse_tensor.c \
	debugger/execute/dialects/spirv.c \
	debugger/execute/dialects/tensor.c \
	debugger/execute/dialects/tosa.c \
	debugger/execute/dialects/vector.c \
	debugger/execute/dialects/vector_lanes.c \
	debugger/execute/dialects/vector_lanes.h
