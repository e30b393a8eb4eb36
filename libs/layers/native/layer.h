// Sends a plan as a layer's tar archive. All members must be in the spool.
#pragma once
#include "plan.h"

void layer_send(const Stack *stack, const Plan *plan);
