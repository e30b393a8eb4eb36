// Lists a whole tree on several threads. This is most of the time for which a box is paused.
#pragma once
#include "tree.h"

// `known` is an earlier tree of the same directory, or NULL.
Node *scan_tree(const Stack *stack, const Node *known);
