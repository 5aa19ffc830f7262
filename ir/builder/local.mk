libcore_a_SOURCES += \
	ir/builder/builder.c \
	ir/builder/builder.h \
	ir/builder/rewrite.c \
	ir/builder/rewrite.h
