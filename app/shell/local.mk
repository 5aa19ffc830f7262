libapp_a_SOURCES += \
	app/shell/ask.c \
	app/shell/ask.h \
	app/shell/command.c \
	app/shell/command.h \
	app/shell/launch_options.c \
	app/shell/launch_options.h \
	app/shell/progress.c \
	app/shell/progress.h \
	app/shell/run.c \
	app/shell/run.h \
	app/shell/shell.c \
	app/shell/shell.h
