libviews_a_SOURCES += \
	views/html/choice.c \
	views/html/choice.h \
	views/html/hunks.c \
	views/html/hunks.h \
	views/html/page.c \
	views/html/page.h \
	views/html/steps.c \
	views/html/steps.h

# The page's own files become arrays of the program, so that it works wherever it is copied.
HTML_FILES = views/html/page.html views/html/page.css views/html/page.js
EXTRA_DIST += $(HTML_FILES)
nodist_libviews_a_SOURCES = views/html/files.c
CLEANFILES += views/html/files.c
views/html/files.c: $(HTML_FILES)
	$(AM_V_GEN)$(MKDIR_P) views/html && for kind in html css js; do \
		echo "const char view_page_$$kind[] = {" && \
		od -An -v -to1 $(srcdir)/views/html/page.$$kind | sed "s/ \([0-7]*\)/'\\\\\1',/g" && \
		echo '0};' || exit; \
	done >$@.tmp && mv $@.tmp $@
