/* Writes a whole mirror as the edits that build it from nothing. */
#ifndef IR_KEYFRAME_H
#define IR_KEYFRAME_H

#include "ir/model.h"

void ir_keyframe_write(const Ir *ir, GString *out);

#endif
