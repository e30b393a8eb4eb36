#include "commands.h"
#include "plan.h"
#include "scan.h"
#include <inttypes.h>

enum { MIB = 1024 * 1024 };

// Gives the holes of the files below, and puts all of them into the plan.
static uint64_t select_all(Plan *plan, Node *directory) {
  uint64_t hole_bytes = 0;
  for (size_t i = 0; i < directory->child_count; i++) {
    Node *node = &directory->children[i];
    bool is_counted = node->is_linked && inode_map_get(&plan->first_names, node->inode);
    hole_bytes += (is_counted ? 0 : (uint64_t)node->hole_mib * MIB) + select_all(plan, node);
    plan_add(plan, node);
  }
  return hole_bytes;
}

void box_weigh(Request request) {
  Stack upper = stack_open(&request.fields[0], 1);
  upper.is_upper = upper.is_live = true;
  Node *root = scan_tree(&upper, NULL);
  Plan plan = {0};
  wire_note("holeBytes", "%" PRIu64, select_all(&plan, root));
  plan_finish(&plan, root);
  plan_report(&plan);
}
