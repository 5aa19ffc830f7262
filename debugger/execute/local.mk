libcore_a_SOURCES += \
	debugger/execute/recurrence.h
