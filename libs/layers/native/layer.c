#include "layer.h"
#include "pax.h"
#include "spool.h"
#include "wire.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <tar.h>

enum { PAX_TYPE = 'x' };

static const Node PLAIN_FILE = {.mode = S_IFREG | 0600};
static const char ZEROS[2 * TAR_BLOCK_BYTES];

// The caller needs the length first, so the archive is written twice: once only to count.
static bool is_counting;
static uint64_t written_bytes;

typedef struct {
  const Node *node;
  const char *name;
  const char *link; // Empty, unless this is a further name of a file.
  const Body *body;
  size_t record_bytes;
} Member;

static void emit(const void *bytes, size_t length) {
  if (!is_counting) wire_data(bytes, length);
  written_bytes += length;
}

static void pad(void) { emit(ZEROS, round_up(written_bytes, TAR_BLOCK_BYTES) - written_bytes); }

static char type_of(const Member *member) {
  if (*member->link) return LNKTYPE;
  switch (member->node->mode & S_IFMT) {
  case S_IFDIR: return DIRTYPE;
  case S_IFLNK: return SYMTYPE;
  case S_IFIFO: return FIFOTYPE;
  case S_IFCHR: return CHRTYPE;
  case S_IFBLK: return BLKTYPE;
  default: return REGTYPE;
  }
}

// Further names repeat the records, since unpacking one drops the file's capabilities.
static void emit_records(const Member *member) {
  size_t name_length = strlen(member->name), link_length = strlen(member->link);
  size_t name_bytes = name_length > TAR_NAME_BYTES ? pax_record_bytes("path", name_length) : 0;
  size_t link_bytes = link_length ? pax_record_bytes("linkpath", link_length) : 0;
  size_t total = member->record_bytes + name_bytes + link_bytes;
  if (total == 0) return;
  pax_header(emit, PAX_TYPE, "records", "", total, &PLAIN_FILE);
  if (!is_counting && member->body) spool_send_records(member->body, member->record_bytes);
  written_bytes += member->record_bytes;
  if (name_bytes) pax_record(emit, "path", member->name, name_length);
  if (link_bytes) pax_record(emit, "linkpath", member->link, link_length);
  pad();
}

static void emit_member(const Stack *stack, Member member) {
  uint64_t size = *member.link ? 0 : content_bytes(member.node);
  emit_records(&member);
  pax_header(emit, type_of(&member), member.name, member.link, size, member.node);
  if (!is_counting && size) spool_send_content(stack, member.node, member.body);
  written_bytes += size;
  pad();
}

static void emit_whiteout(const Node *directory, const char *name) {
  Path path;
  char marker[PATH_MAX + NAME_MAX];
  const char *parent = directory->parent ? node_path(directory, &path) : "";
  snprintf(marker, sizeof marker, "%s/.wh.%s", parent, name);
  emit_member(NULL, (Member){.node = &PLAIN_FILE, .name = marker + 1, .link = ""});
}

static void emit_node(const Stack *stack, const Plan *plan, const Node *node, bool is_late) {
  const Body *body = spool_find(node);
  if (is_late && !body->late_record_bytes) return;
  Path path, target_path;
  const Node *target = plan_link_target(plan, node);
  Member member = {
      .node = node,
      // Docker refuses a name that comes twice, so the second has a leading slash.
      .name = node_path(node, &path) + (is_late ? 0 : 1),
      .link = target ? node_path(target, &target_path) + 1 : "",
      .body = body,
      .record_bytes = body->record_bytes - (is_late ? 0 : body->late_record_bytes),
  };
  emit_member(stack, member);
  if (node->needs_marker && !is_late) emit_whiteout(node, ".wh..opq");
}

static void emit_archive(const Stack *stack, const Plan *plan) {
  written_bytes = 0;
  for (size_t i = 0; i < plan->members.count; i++)
    emit_node(stack, plan, plan->members.items[i], false);
  for (size_t i = 0; i < plan->removals.count; i++)
    emit_whiteout(plan->removals.items[i]->parent, plan->removals.items[i]->name);
  for (size_t i = 0; i < plan->members.count; i++)
    emit_node(stack, plan, plan->members.items[i], true);
  emit(ZEROS, sizeof ZEROS);
}

void layer_send(const Stack *stack, const Plan *plan) {
  is_counting = true;
  emit_archive(stack, plan);
  plan_report(plan);
  wire_note("archiveBytes", "%" PRIu64, written_bytes);
  is_counting = false;
  emit_archive(stack, plan);
  wire_flush();
}
