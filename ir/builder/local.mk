libcore_a_SOURCES += \
	ir/builder/builder.c \
	ir/builder/builder.h \
	ir/builder/function.c \
	ir/builder/function.h \
	ir/builder/rewrite.c \
	ir/builder/rewrite.h \
	ir/builder/term_list.c \
	ir/builder/term_list.h
