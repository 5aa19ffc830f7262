libcore_a_SOURCES += \
	history/record/diagnostics.c \
	history/record/ir.c \
	history/record/patterns.c \
	history/record/recorder.c \
	history/record/recorder.h \
	history/record/steps.c \
	history/record/transforms.c \
	history/record/writer.h
