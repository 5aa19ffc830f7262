/* What irstep-shuffle.so and repeat.c agree on. The library stands in for malloc, and hands out the
 * real one's blocks in another order. */
#ifndef DEBUGGER_REPEAT_SHUFFLE_H
#define DEBUGGER_REPEAT_SHUFFLE_H

/* A number from 1. With 1, blocks that are asked for in a row have falling addresses, and with 2
 * rising ones, so that two runs show most orders by address. Any other seeds a random order. */
#define SHUFFLE_LAYOUT_VARIABLE "IRSTEP_LAYOUT"
/* A folder that a program makes if it has a malloc of its own, which the library cannot replace. */
#define SHUFFLE_MISSED_VARIABLE "IRSTEP_LAYOUT_MISSED"

#endif
