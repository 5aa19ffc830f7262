libviews_a_SOURCES += \
	views/panes/browser.c \
	views/panes/browser.h \
	views/panes/compose.c \
	views/panes/compose.h \
	views/panes/find.c \
	views/panes/find.h \
	views/panes/ir.c \
	views/panes/ir.h \
	views/panes/layout.c \
	views/panes/layout.h \
	views/panes/options.h \
	views/panes/out_of_view.c \
	views/panes/out_of_view.h \
	views/panes/pane.h \
	views/panes/report.c \
	views/panes/report.h \
	views/panes/source.c \
	views/panes/source.h \
	views/panes/status.c \
	views/panes/status.h \
	views/panes/step_row.c \
	views/panes/step_row.h \
	views/panes/step_tree.c \
	views/panes/step_tree.h \
	views/panes/steps.c \
	views/panes/steps.h
