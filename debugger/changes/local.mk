libcore_a_SOURCES += \
	debugger/changes/changes.c \
	debugger/changes/changes.h \
	debugger/changes/fate.c \
	debugger/changes/fate.h
