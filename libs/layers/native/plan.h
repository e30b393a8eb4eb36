// What goes into a new layer.
#pragma once
#include "inode_map.h"
#include "memory.h"
#include "tree.h"

typedef struct {
  LIST(Node *) members; // Parents first. Filled by plan_finish.
  LIST(const Node *) removals;
  InodeMap first_names; // Of each file with several names, the member that carries the content.
} Plan;

// Selects the entry and the directories above it.
void plan_add(Plan *plan, Node *node);
void plan_remove(Plan *plan, Node *directory, const Node *entry);
// Adds all other names of selected files, because a hard link cannot reach into a lower layer.
void plan_finish(Plan *plan, Node *root);

// NULL unless the member is a further name of an earlier one.
const Node *plan_link_target(const Plan *plan, const Node *member);

// Tells the caller what the layer takes once it is unpacked, and how much of that is content.
void plan_report(const Plan *plan);
