// Two images side by side, read only where they can differ.
#pragma once
#include "tree.h"
#include "wire.h"

typedef struct {
  Stack before, after;
  LayerSet shared; // The bottom layers that both have.
  Node *before_root, *after_root;
} Images;

Images images_open(Request request);

// Lists both entries, as far as they are directories, and pairs their children. Either may be NULL.
Pairs images_descend(const Images *images, Node *before, Node *after);

// True if both are the very same entry, with all that is below it.
bool images_share(const Images *images, const Node *before, const Node *after);
