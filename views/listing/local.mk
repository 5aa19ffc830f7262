libviews_a_SOURCES += \
	views/listing/document.c \
	views/listing/document.h \
	views/listing/inline_diff.c \
	views/listing/inline_diff.h \
	views/listing/passage.c \
	views/listing/passage.h \
	views/listing/remarks.c \
	views/listing/remarks.h
