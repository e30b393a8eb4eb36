#include "writers.h"
#include "wire.h"
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

static bool is_on(int handle, long filesystem) {
  struct statfs status;
  return fstatfs(handle, &status) == 0 && status.f_type == filesystem;
}

int processes_open(const char *pid) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%s/root", pid);
  int root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (root < 0) unavailable("Cannot see the box's processes: %m.");
  int processes = openat(root, "proc", O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (!is_on(root, OVERLAYFS_SUPER_MAGIC) || !is_on(processes, PROC_SUPER_MAGIC))
    unavailable("The box's runtime hides which files its processes are writing.");
  close(root);
  return processes;
}

// A process may end at any moment, and then even its permissions read as a refusal.
static int open_in_process(int process, const char *name, int flags) {
  int handle = openat(process, name, flags | O_CLOEXEC);
  if (handle >= 0 || errno == ENOENT || errno == ESRCH) return handle;
  if (faccessat(process, "root/", F_OK, 0) != 0 && (errno == ENOENT || errno == ESRCH)) return -1;
  unavailable("Cannot see which files the box's processes are writing: %m.");
}

// In /proc, the mode of the link itself tells how the file was opened.
static void add_if_writable(Writers *writers, int directory, const char *link) {
  struct stat status;
  if (fstatat(directory, link, &status, AT_SYMLINK_NOFOLLOW) != 0) return;
  if (!(status.st_mode & S_IWUSR)) return;
  if (fstatat(directory, link, &status, 0) != 0) {
    if (errno == EPERM) unavailable("Cannot see which files the box has mapped: %m.");
    return;
  }
  if (S_ISREG(status.st_mode))
    append(writers, ((Stamp){nanoseconds(status.st_ctim), status.st_size}));
}

static void add_mapped(Writers *writers, int process) {
  int handle = open_in_process(process, "maps", O_RDONLY);
  if (handle < 0) return;
  FILE *maps = fdopen(handle, "r");
  if (!maps) fail("Cannot read a process's memory maps: %m.");
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
    unsigned long start, end;
    char sharing, link[64];
    if (sscanf(line, "%lx-%lx %*3c%c", &start, &end, &sharing) != 3 || sharing != 's') continue;
    snprintf(link, sizeof link, "map_files/%lx-%lx", start, end);
    add_if_writable(writers, process, link);
  }
  free(line);
  fclose(maps);
}

static void for_each_number(int handle, Writers *writers,
                            void (*visit)(Writers *, int directory, const char *name)) {
  if (handle < 0) return;
  DIR *stream = fdopendir(handle);
  if (!stream) return (void)close(handle);
  for (struct dirent *entry; (entry = readdir(stream));)
    if (isdigit(entry->d_name[0])) visit(writers, handle, entry->d_name);
  closedir(stream);
}

static void visit_maps(Writers *writers, int processes, const char *pid) {
  int process = openat(processes, pid, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (process < 0) return;
  add_mapped(writers, process);
  close(process);
}

// Descriptors come first, as a file that is closed meanwhile may have been mapped.
static void visit_descriptors_and_maps(Writers *writers, int processes, const char *pid) {
  int process = openat(processes, pid, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (process < 0) return;
  for_each_number(open_in_process(process, "fd", O_RDONLY | O_DIRECTORY), writers, add_if_writable);
  add_mapped(writers, process);
  close(process);
}

static int by_ctime(const void *left, const void *right) {
  const Stamp *a = left, *b = right;
  return (a->ctime_ns > b->ctime_ns) - (a->ctime_ns < b->ctime_ns);
}

static int by_ctime_and_size(const void *left, const void *right) {
  const Stamp *a = left, *b = right;
  return a->ctime_ns != b->ctime_ns ? by_ctime(a, b) : (a->size > b->size) - (a->size < b->size);
}

static Writers collect(int processes, void (*visit)(Writers *, int, const char *)) {
  Writers writers = {0};
  if (processes < 0) return writers;
  for_each_number(open_in_process(processes, ".", O_RDONLY | O_DIRECTORY), &writers, visit);
  if (writers.count) qsort(writers.items, writers.count, sizeof(Stamp), by_ctime_and_size);
  return writers;
}

Writers writers_mapping(int processes) { return collect(processes, visit_maps); }

Writers writers_mapping_or_holding(int processes) {
  return collect(processes, visit_descriptors_and_maps);
}

static bool find(const Writers *writers, const Node *node, int (*by)(const void *, const void *)) {
  Stamp stamp = {node->ctime_ns, node->size};
  return writers->count && S_ISREG(node->mode) &&
         bsearch(&stamp, writers->items, writers->count, sizeof stamp, by);
}

bool writers_include(const Writers *writers, const Node *node) {
  return find(writers, node, by_ctime_and_size);
}

bool writers_may_include(const Writers *writers, const Node *node) {
  return find(writers, node, by_ctime);
}
