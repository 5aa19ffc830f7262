libcore_a_SOURCES += \
	history/compare/align.c \
	history/compare/align.h \
	history/compare/causes.c \
	history/compare/causes.h \
	history/compare/line_shifts.c \
	history/compare/line_shifts.h \
	history/compare/line_sums.c \
	history/compare/line_sums.h \
	history/compare/options.c \
	history/compare/options.h \
	history/compare/outcome.c \
	history/compare/outcome.h \
	history/compare/parts.c \
	history/compare/parts.h \
	history/compare/pipelines.c \
	history/compare/pipelines.h \
	history/compare/runs.c \
	history/compare/runs.h \
	history/compare/side_by_side.c \
	history/compare/side_by_side.h \
	history/compare/vocabulary.c \
	history/compare/vocabulary.h
