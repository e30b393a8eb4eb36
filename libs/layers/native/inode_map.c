#include "inode_map.h"
#include "memory.h"
#include <stdlib.h>

struct InodeSlot {
  uint64_t inode;
  void *value;
};

static const uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15;

static struct InodeSlot *slot_for(const InodeMap *map, uint64_t inode) {
  size_t index = (inode * GOLDEN_RATIO >> 32) % map->capacity;
  while (map->slots[index].value && map->slots[index].inode != inode)
    index = (index + 1) % map->capacity;
  return &map->slots[index];
}

static void enlarge(InodeMap *map) {
  InodeMap old = *map;
  map->capacity = old.capacity ? old.capacity * 2 : 256;
  map->slots = allocate(map->capacity, sizeof *map->slots);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.slots[i].value) *slot_for(map, old.slots[i].inode) = old.slots[i];
  free(old.slots);
}

void *inode_map_get(const InodeMap *map, uint64_t inode) {
  return map->count ? slot_for(map, inode)->value : NULL;
}

void inode_map_put(InodeMap *map, uint64_t inode, void *value) {
  if (map->count * 2 >= map->capacity) enlarge(map);
  struct InodeSlot *slot = slot_for(map, inode);
  if (!slot->value) map->count++;
  *slot = (struct InodeSlot){inode, value};
}
