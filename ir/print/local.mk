libcore_a_SOURCES += \
	ir/print/aliases.c \
	ir/print/aliases.h \
	ir/print/diff.c \
	ir/print/diff.h \
	ir/print/hunks.c \
	ir/print/hunks.h \
	ir/print/place.c \
	ir/print/place.h \
	ir/print/print.c \
	ir/print/print.h \
	ir/print/rows.c \
	ir/print/rows.h \
	ir/print/stand_ins.c \
	ir/print/stand_ins.h \
	ir/print/stencils.c \
	ir/print/stencils.h \
	ir/print/tally.c \
	ir/print/tally.h \
	ir/print/text.c \
	ir/print/text.h
