include history/ask/local.mk

libcore_a_SOURCES += \
	history/change.c \
	history/change.h \
	history/cursor.c \
	history/cursor.h \
	history/database.c \
	history/database.h \
	history/evidence.c \
	history/evidence.h \
	history/findings.c \
	history/findings.h \
	history/history.c \
	history/history.h \
	history/record_diagnostics.c \
	history/record_ir.c \
	history/record_steps.c \
	history/recorder.c \
	history/recorder.h \
	history/report.c \
	history/report.h \
	history/schema.c \
	history/schema.h \
	history/steps.c \
	history/steps.h \
	history/writer.h
