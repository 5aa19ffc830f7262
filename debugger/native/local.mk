libcore_a_SOURCES += \
	debugger/native/binary.c \
	debugger/native/binary.h \
	debugger/native/lines.c \
	debugger/native/lines.h \
	debugger/native/names.c \
	debugger/native/names.h \
	debugger/native/native.c \
	debugger/native/native.h \
	debugger/native/pattern_line.c \
	debugger/native/pattern_line.h \
	debugger/native/patterns.c \
	debugger/native/patterns.h \
	debugger/native/sampler.c \
	debugger/native/sampler.h \
	debugger/native/unwind.c \
	debugger/native/unwind.h
