include history/ask/local.mk
include history/compare/local.mk
include history/explain/local.mk
include history/import/local.mk
include history/profile/local.mk
include history/record/local.mk
include history/scrub/local.mk
include history/store/local.mk

libcore_a_SOURCES += \
	history/change.c \
	history/change.h \
	history/credentials.c \
	history/credentials.h \
	history/report.c \
	history/report.h
