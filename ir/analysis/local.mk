libcore_a_SOURCES += \
	ir/analysis/dominance.c \
	ir/analysis/dominance.h \
	ir/analysis/symbols.c \
	ir/analysis/symbols.h \
	ir/analysis/uses.c \
	ir/analysis/uses.h \
	ir/analysis/violations.c \
	ir/analysis/violations.h
