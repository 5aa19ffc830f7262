include ir/analysis/local.mk
include ir/builder/local.mk
include ir/print/local.mk

libcore_a_SOURCES += \
	ir/apply.c \
	ir/apply.h \
	ir/arena.c \
	ir/arena.h \
	ir/bytes.c \
	ir/bytes.h \
	ir/decode.c \
	ir/decode.h \
	ir/edit.c \
	ir/edit.h \
	ir/error.c \
	ir/error.h \
	ir/escape.c \
	ir/escape.h \
	ir/guesses.h \
	ir/keyframe.c \
	ir/keyframe.h \
	ir/model.c \
	ir/model.h \
	ir/options.c \
	ir/options.h \
	ir/progress.c \
	ir/progress.h \
	ir/store.h \
	ir/temporary.c \
	ir/temporary.h \
	ir/terms.c \
	ir/terms.h \
	ir/wire.h
