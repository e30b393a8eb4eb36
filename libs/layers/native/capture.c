// Turns what changed in a box's upper directory since a manifest into a layer.
#include "commands.h"
#include "layer.h"
#include "manifest.h"
#include "scan.h"
#include "spool.h"
#include "writers.h"
#include <inttypes.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <time.h>

enum { MAX_WARNINGS = 20, MAX_TOTAL_HOLE_MIB = 2048, SECOND_NS = 1000000000 };

static const char *const OMISSIONS[] = {
    [LEFT_OUT_SOCKET] = "was left out: an image cannot hold a socket",
    [LEFT_OUT_NAME] = "was left out: in an image, a name that starts with .wh. means a deletion",
    [LEFT_OUT_SPARSE] = "was left out: it is a sparse file, whose holes Docker would fill on disk",
};

static Stack upper;
static int processes = -1;
static const char *manifest_directory, *previous_name;
static Node *previous, *current;
static Plan plan;
static size_t warning_count;
static const Node *left_out; // The first that holds something.

// The clock that stamps files, which moves in ticks of some milliseconds.
static int64_t file_clock_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return nanoseconds(now);
}

// True if any write from then on gives another ctime. Some filesystems keep whole seconds only.
static bool is_older(const Node *node, int64_t clock_ns) {
  return node->ctime_ns + (node->ctime_ns % SECOND_NS ? 0 : SECOND_NS) < clock_ns;
}

static void mark_unsettled(Node *directory, const Writers *mapped, int64_t clock_ns) {
  for (size_t i = 0; i < directory->child_count; i++) {
    Node *node = &directory->children[i];
    node->is_unsettled = !is_older(node, clock_ns) || writers_include(mapped, node);
    mark_unsettled(node, mapped, clock_ns);
  }
}

// A whiteout where no lower directory exists would show up as a broken entry.
static bool may_hide_lower(const Node *node) {
  return node->omission == KEPT || (node->omission != LEFT_OUT_NAME && node->parent->is_copied_up);
}

static void plan_changes(const Node *before, Node *directory) {
  for (Pairs pair = pairs_of(before, directory); pairs_next(&pair);) {
    Node *old = pair.before, *now = pair.after;
    if (!now || now->is_absent) {
      if (old ? !old->is_absent : may_hide_lower(now)) plan_remove(&plan, directory, now ?: old);
      continue;
    }
    // A second marker would also hide what earlier snapshots put into the directory.
    now->needs_marker = now->is_opaque && !(is_directory(old) && old->is_opaque);
    if (now->needs_marker || !is_untouched(old, now)) plan_add(&plan, now);
    if (is_directory(now)) plan_changes(is_directory(old) && !now->needs_marker ? old : NULL, now);
  }
}

static void refuse_excess_holes(void) {
  uint64_t total_mib = 0;
  for (size_t i = 0; i < plan.members.count; i++)
    if (!plan_link_target(&plan, plan.members.items[i]))
      total_mib += plan.members.items[i]->hole_mib;
  if (total_mib > MAX_TOTAL_HOLE_MIB)
    fail("The box's sparse files have %" PRIu64 " MiB of holes, which Docker would fill on disk. "
         "Remove some of them.", total_mib);
}

static __attribute__((noinline)) void warn(const Node *node, const char *problem) {
  Path path;
  if (++warning_count <= MAX_WARNINGS)
    wire_note("warning", "%s %s.", node_path(node, &path), problem);
}

static void warn_below(const Node *directory) {
  for (size_t i = 0; i < directory->child_count; i++) {
    const Node *node = &directory->children[i];
    if (node->omission != KEPT) warn(node, OMISSIONS[node->omission]);
    if (node->omission != KEPT && node->omission != LEFT_OUT_SOCKET) left_out = left_out ?: node;
    if (node->is_selected && spool_find(node)->loses_attribute)
      warn(node, "has an extended attribute that Docker may drop: it is empty, or its name has =");
    warn_below(node);
  }
}

void capture_begin(Request request) {
  upper = stack_open(&request.fields[0], 1);
  upper.is_upper = true;
  struct statfs status;
  if (fstatfs(upper.roots[0], &status) == 0 && status.f_type == TMPFS_MAGIC)
    unavailable("Docker's data is on tmpfs, where a write through a memory map leaves no trace.");
  if (strcmp(request.fields[1], "0") != 0) processes = processes_open(request.fields[1]);
  manifest_directory = request.fields[2];
  previous_name = request.fields[3];
  previous = manifest_load(manifest_directory, previous_name);
  spool_open(STATE_DIRECTORY);
  wire_note("hasManifest", "%d", previous != NULL);
}

static void free_below(Node *directory) {
  for (size_t i = 0; i < directory->child_count; i++) free_below(&directory->children[i]);
  free(directory->children);
}

void capture_scan(Request request) {
  upper.is_live = strcmp(request.fields[0], "live") == 0;
  // Names are shared between the trees, and stay.
  if (current) free_below(current);
  current = scan_tree(&upper, previous);
  if (!upper.is_live) {
    Writers mapped = writers_mapping(processes);
    mark_unsettled(current, &mapped, file_clock_ns());
  }
  plan = (Plan){0};
  plan_changes(previous, current);
  plan_finish(&plan, current);
  refuse_excess_holes();
  plan_report(&plan);
}

// A live copy counts later only if the ctime is still the same, so it passes over every file that
// could change without a new one.
void capture_copy(Request request) {
  upper.is_live = strcmp(request.fields[0], "live") == 0;
  int64_t start_ns = file_clock_ns();
  Writers writers = upper.is_live ? writers_mapping_or_holding(processes) : (Writers){0};
  for (size_t i = 0; i < plan.members.count; i++) {
    const Node *node = plan.members.items[i];
    if (upper.is_live && (!is_older(node, start_ns) || writers_may_include(&writers, node)))
      continue;
    spool_add(&upper, node, true);
  }
}

static void report_omissions(void) {
  warn_below(current);
  if (warning_count > MAX_WARNINGS)
    wire_note("warning", "There are %zu more such files.", warning_count - MAX_WARNINGS);
  Path path;
  if (left_out) wire_note("leftOut", "%s", node_path(left_out, &path));
}

void capture_keep(Request request) {
  (void)request;
  report_omissions();
  // The files are the same, but others of them may be mapped by now.
  manifest_remove_others(manifest_directory, "");
  manifest_save(manifest_directory, previous_name, current);
}

void capture_send(Request request) {
  report_omissions();
  layer_send(&upper, &plan);
  // The previous one stays, in case this snapshot is never recorded.
  manifest_remove_others(manifest_directory, previous_name);
  manifest_save(manifest_directory, request.fields[0], current);
}
