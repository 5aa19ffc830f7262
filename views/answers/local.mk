libviews_a_SOURCES += \
	views/answers/attempts.c \
	views/answers/compare.c \
	views/answers/coverage.c \
	views/answers/diffs.c \
	views/answers/export.c \
	views/answers/files.c \
	views/answers/findings.c \
	views/answers/flow.c \
	views/answers/log.c \
	views/answers/markdown.c \
	views/answers/ops.c \
	views/answers/origins.c \
	views/answers/passes.c \
	views/answers/profile.c \
	views/answers/remarks.c \
	views/answers/renderers.h \
	views/answers/scrub.c \
	views/answers/table.c \
	views/answers/table.h \
	views/answers/text.c \
	views/answers/text.h \
	views/answers/whynot.c
