libcore_a_SOURCES += \
	debugger/execute/executors/mlir_runner.c
