libcore_a_SOURCES += \
	history/explain/assertion.c \
	history/explain/authors.c \
	history/explain/backtrace.c \
	history/explain/convergence.c \
	history/explain/crash.c \
	history/explain/dominance.c \
	history/explain/edges.c \
	history/explain/explain.h \
	history/explain/explainer.c \
	history/explain/explainer.h \
	history/explain/failure.c \
	history/explain/faults.c \
	history/explain/invalid.c \
	history/explain/legalization.c \
	history/explain/live_use.c \
	history/explain/loop.c \
	history/explain/loop_watch.c \
	history/explain/loop_watch.h \
	history/explain/mid_pass.c \
	history/explain/mid_pass.h \
	history/explain/misuse.c \
	history/explain/notes.c \
	history/explain/on_request.c \
	history/explain/structure.c \
	history/explain/symbols.c \
	history/explain/traceback.c
