#include "images.h"
#include "listing.h"
#include <stdlib.h>
#include <string.h>

Images images_open(Request request) {
  size_t before_count = strtoul(request.fields[0], NULL, 10);
  if (before_count >= request.count) fail("A request names too few directories.");
  char **before = request.fields + 1, **after = before + before_count;
  size_t after_count = request.count - 1 - before_count;
  Images images = {.before = stack_open(before, before_count),
                   .after = stack_open(after, after_count)};
  for (size_t i = 0; i < before_count && i < after_count && strcmp(before[i], after[i]) == 0; i++)
    images.shared |= (LayerSet)1 << i;
  images.before_root = tree_root(&images.before);
  images.after_root = tree_root(&images.after);
  return images;
}

Pairs images_descend(const Images *images, Node *before, Node *after) {
  if (is_directory(before)) list_directory(&images->before, before, NULL);
  if (is_directory(after)) list_directory(&images->after, after, NULL);
  return pairs_of(before, after);
}

bool images_share(const Images *images, const Node *before, const Node *after) {
  return before && after && before->layers == after->layers && !(after->layers & ~images->shared);
}
