/* The engine, as a back end's hooks see it. It is C that also compiles as C++. */
#ifndef PROBE_ENGINE_ENGINE_H
#define PROBE_ENGINE_ENGINE_H

#include "probe/engine/steps/driver.h"
#include "probe/engine/steps/input.h"
#include "probe/engine/steps/passes.h"
#include "probe/engine/steps/structure.h"

#endif
