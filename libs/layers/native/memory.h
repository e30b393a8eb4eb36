// Allocation that succeeds or ends the job. Little is freed: each job has a fresh process image.
#pragma once
#include <stddef.h>
#include <stdint.h>

void *allocate(size_t count, size_t size);
char *duplicate(const char *text);

static inline uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t round_up(uint64_t n, uint64_t unit) { return (n + unit - 1) / unit * unit; }

// A growing array. All zeros is an empty one.
#define LIST(type)                                                                                 \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

#define append(list, item)                                                                         \
  do {                                                                                             \
    if ((list)->count == (list)->capacity)                                                         \
      (list)->items = grow((list)->items, &(list)->capacity, sizeof *(list)->items);               \
    (list)->items[(list)->count++] = (item);                                                       \
  } while (0)

void *grow(void *items, size_t *capacity, size_t item_size);
