libviews_a_SOURCES += \
	views/panes/browser.c \
	views/panes/browser.h \
	views/panes/ir.c \
	views/panes/layout.c \
	views/panes/pane.h \
	views/panes/report.c \
	views/panes/report.h \
	views/panes/status.c \
	views/panes/status.h \
	views/panes/step_tree.c \
	views/panes/step_tree.h \
	views/panes/steps.c \
	views/panes/steps.h
