libcore_a_SOURCES += \
	app/lit/pick.c \
	app/lit/pick.h \
	app/lit/run_line.c \
	app/lit/run_line.h
