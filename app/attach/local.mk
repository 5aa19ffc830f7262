libcore_a_SOURCES += \
	app/attach/probe_build.c \
	app/attach/probe_build.h \
	app/attach/probes.c \
	app/attach/probes.h
