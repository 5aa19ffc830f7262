libcore_a_SOURCES += \
	ir/analysis/dominance.c \
	ir/analysis/dominance.h \
	ir/analysis/violations.c \
	ir/analysis/violations.h
