include views/term/local.mk
include views/listing/local.mk
include views/html/local.mk
include views/answers/local.mk
include views/panes/local.mk
include views/commands/local.mk

libviews_a_SOURCES += \
	views/screen.c \
	views/screen.h \
	views/start.c \
	views/start.h
