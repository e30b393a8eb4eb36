#include "plan.h"
#include "wire.h"
#include <inttypes.h>
#include <string.h>

// As on ext4 and XFS.
enum { BLOCK_BYTES = 4096, INLINE_LINK_BYTES = 60, DIRECTORY_ENTRY_BYTES = 12 };

void plan_add(Plan *plan, Node *node) {
  if (node->is_linked) inode_map_put(&plan->first_names, node->inode, node);
  for (; node && !node->is_selected; node = node->parent) node->is_selected = true;
}

void plan_remove(Plan *plan, Node *directory, const Node *entry) {
  plan_add(plan, directory);
  append(&plan->removals, entry);
}

static void add_other_names(Plan *plan, Node *directory) {
  for (size_t i = 0; i < directory->child_count; i++) {
    Node *node = &directory->children[i];
    if (node->is_linked && !node->is_absent && inode_map_get(&plan->first_names, node->inode))
      plan_add(plan, node);
    add_other_names(plan, node);
  }
}

static void list_members(Plan *plan, Node *directory) {
  for (size_t i = 0; i < directory->child_count; i++) {
    if (!directory->children[i].is_selected) continue;
    append(&plan->members, &directory->children[i]);
    list_members(plan, &directory->children[i]);
  }
}

void plan_finish(Plan *plan, Node *root) {
  if (plan->first_names.count) add_other_names(plan, root);
  list_members(plan, root);
  for (size_t i = plan->members.count; i-- > 0;) {
    Node *member = plan->members.items[i];
    if (member->is_linked) inode_map_put(&plan->first_names, member->inode, member);
  }
}

const Node *plan_link_target(const Plan *plan, const Node *member) {
  const Node *first = member->is_linked ? inode_map_get(&plan->first_names, member->inode) : NULL;
  return first == member ? NULL : first;
}

static uint64_t disk_bytes(const Node *node) {
  if (S_ISLNK(node->mode)) return node->size < INLINE_LINK_BYTES ? 0 : BLOCK_BYTES;
  if (!S_ISDIR(node->mode)) return round_up(content_bytes(node), BLOCK_BYTES);
  uint64_t bytes = 1;
  for (size_t i = 0; i < node->child_count; i++)
    if (node->children[i].is_selected)
      bytes += DIRECTORY_ENTRY_BYTES + strlen(node->children[i].name);
  return round_up(bytes, BLOCK_BYTES);
}

void plan_report(const Plan *plan) {
  uint64_t disk = 0, content = 0;
  for (size_t i = 0; i < plan->members.count; i++) {
    const Node *member = plan->members.items[i];
    if (plan_link_target(plan, member)) continue;
    disk += disk_bytes(member);
    content += content_bytes(member);
  }
  wire_note("entries", "%zu", plan->members.count + plan->removals.count);
  wire_note("diskBytes", "%" PRIu64, disk);
  wire_note("contentBytes", "%" PRIu64, content);
}
