libcore_a_SOURCES += \
	debugger/execute/executors/mlir_runner.c \
	debugger/execute/executors/mlir_tools.c \
	debugger/execute/executors/mlir_tools.h
