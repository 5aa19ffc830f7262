libviews_a_SOURCES += \
	views/listing/diagnostics.c \
	views/listing/diagnostics.h \
	views/listing/document.c \
	views/listing/document.h \
	views/listing/inline_diff.c \
	views/listing/inline_diff.h \
	views/listing/names.c \
	views/listing/names.h \
	views/listing/paragraph.c \
	views/listing/paragraph.h
