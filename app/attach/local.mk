libcore_a_SOURCES += \
	app/attach/advice.c \
	app/attach/advice.h \
	app/attach/elf_file.c \
	app/attach/elf_file.h \
	app/attach/embedded.c \
	app/attach/embedded.h \
	app/attach/hooks.c \
	app/attach/hooks.h \
	app/attach/mlir_build.c \
	app/attach/mlir_build.h \
	app/attach/packaged.c \
	app/attach/packaged.h \
	app/attach/probe_build.c \
	app/attach/probe_build.h \
	app/attach/probes.c \
	app/attach/probes.h \
	app/attach/prototype.c \
	app/attach/prototype.h \
	app/attach/static_link.c \
	app/attach/static_link.h
