// Reads one directory as overlayfs would show it.
#pragma once
#include "tree.h"

// Fills in the children. `known` is an earlier record of the directory, or NULL: while the
// directory is untouched, its names are taken from there.
void list_directory(const Stack *stack, Node *directory, const Node *known);
