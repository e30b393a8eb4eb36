// The upper directory as a snapshot saw it. A manifest is a cache: without one, all is taken anew.
#pragma once
#include "tree.h"

// NULL if it is missing or damaged.
Node *manifest_load(const char *directory, const char *name);
void manifest_save(const char *directory, const char *name, const Node *root);
// Removes all manifests but the named one, and the directory if that empties it.
void manifest_remove_others(const char *directory, const char *kept_name);
