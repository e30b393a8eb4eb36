// A hash table from inode numbers to pointers. All zeros is an empty one.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef struct {
  struct InodeSlot *slots;
  size_t count, capacity;
} InodeMap;

void *inode_map_get(const InodeMap *map, uint64_t inode);
void inode_map_put(InodeMap *map, uint64_t inode, void *value);
