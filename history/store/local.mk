libcore_a_SOURCES += \
	history/store/bookmarks.c \
	history/store/bookmarks.h \
	history/store/complete.c \
	history/store/cursor.c \
	history/store/cursor.h \
	history/store/database.c \
	history/store/database.h \
	history/store/evidence.c \
	history/store/evidence.h \
	history/store/file.c \
	history/store/file.h \
	history/store/findings.c \
	history/store/findings.h \
	history/store/history.c \
	history/store/history.h \
	history/store/kept.c \
	history/store/kept.h \
	history/store/kinds.c \
	history/store/kinds.h \
	history/store/rows.c \
	history/store/rows.h \
	history/store/schema.c \
	history/store/schema.h \
	history/store/search.c \
	history/store/search.h \
	history/store/steps.c \
	history/store/steps.h
