libcore_a_SOURCES += \
	debugger/live/child.c \
	debugger/live/child.h \
	debugger/live/launch.c \
	debugger/live/launch.h \
	debugger/live/link.c \
	debugger/live/link.h \
	debugger/live/live.c \
	debugger/live/live.h \
	debugger/live/offer.c \
	debugger/live/offer.h

libcore_a_SOURCES += ir/temporary.c ir/temporary.h
