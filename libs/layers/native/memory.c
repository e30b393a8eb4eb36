#include "memory.h"
#include "wire.h"
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory) {
  if (!memory) fail("The snapshot helper ran out of memory.");
  return memory;
}

void *allocate(size_t count, size_t size) { return checked(calloc(count ? count : 1, size)); }

char *duplicate(const char *text) { return checked(strdup(text)); }

void *grow(void *items, size_t *capacity, size_t item_size) {
  *capacity = *capacity ? *capacity * 2 : 16;
  return checked(reallocarray(items, *capacity, item_size));
}
