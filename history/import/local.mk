libcore_a_SOURCES += \
	history/import/diagnostics.c \
	history/import/diagnostics.h \
	history/import/edits.c \
	history/import/folder.c \
	history/import/folder.h \
	history/import/import.c \
	history/import/import.h \
	history/import/log.c \
	history/import/log.h \
	history/import/match.c \
	history/import/module.c \
	history/import/module.h \
	history/import/names.c \
	history/import/passes.c \
	history/import/passes.h \
	history/import/sink.c \
	history/import/sink.h \
	history/import/syntax.c \
	history/import/text.c \
	history/import/text.h \
	history/import/tree.c \
	history/import/tree.h
