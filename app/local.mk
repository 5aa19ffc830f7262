irstep_SOURCES += \
	app/child.c \
	app/child.h \
	app/cmd_debug.c \
	app/cmd_diff.c \
	app/cmd_log.c \
	app/cmd_probe.c \
	app/cmd_record.c \
	app/cmd_show.c \
	app/command.c \
	app/command.h \
	app/kept.c \
	app/kept.h \
	app/launch.c \
	app/launch.h \
	app/link.c \
	app/link.h \
	app/live.c \
	app/live.h \
	app/main.c \
	app/probes.c \
	app/probes.h \
	app/reading.c \
	app/reading.h \
	app/run.c \
	app/run.h
