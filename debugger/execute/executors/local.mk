libcore_a_SOURCES += \
	debugger/execute/executors/command.c \
	debugger/execute/executors/iree.c \
	debugger/execute/executors/iree_runtime.c \
	debugger/execute/executors/iree_runtime.h \
	debugger/execute/executors/iree_snapshots.c \
	debugger/execute/executors/iree_snapshots.h \
	debugger/execute/executors/messages.c \
	debugger/execute/executors/messages.h \
	debugger/execute/executors/mlir_runner.c \
	debugger/execute/executors/mlir_tools.c \
	debugger/execute/executors/mlir_tools.h \
	debugger/execute/executors/scratch.c \
	debugger/execute/executors/scratch.h
