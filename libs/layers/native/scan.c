#include "scan.h"
#include "listing.h"
#include "memory.h"
#include <pthread.h>
#include <unistd.h>

enum { MAX_THREADS = 4 };

typedef struct {
  Node *directory;
  const Node *known;
} Task;

typedef struct {
  const Stack *stack;
  LIST(Task) waiting;
  size_t busy_threads;
  pthread_mutex_t lock;
  pthread_cond_t changed;
} Scan;

static void queue_subdirectories(Scan *scan, Task done) {
  for (Pairs pair = pairs_of(done.known, done.directory); pairs_next(&pair);)
    if (is_directory(pair.after)) append(&scan->waiting, ((Task){pair.after, pair.before}));
}

static void *work(void *argument) {
  Scan *scan = argument;
  pthread_mutex_lock(&scan->lock);
  while (scan->waiting.count > 0 || scan->busy_threads > 0) {
    if (scan->waiting.count == 0) {
      pthread_cond_wait(&scan->changed, &scan->lock);
      continue;
    }
    Task task = scan->waiting.items[--scan->waiting.count];
    scan->busy_threads++;
    pthread_mutex_unlock(&scan->lock);
    list_directory(scan->stack, task.directory, task.known);
    pthread_mutex_lock(&scan->lock);
    queue_subdirectories(scan, task);
    scan->busy_threads--;
    pthread_cond_broadcast(&scan->changed);
  }
  pthread_mutex_unlock(&scan->lock);
  return NULL;
}

Node *scan_tree(const Stack *stack, const Node *known) {
  Scan scan = {stack, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
  Node *root = tree_root(stack);
  append(&scan.waiting, ((Task){root, known}));
  pthread_t others[MAX_THREADS];
  size_t wanted = smaller(sysconf(_SC_NPROCESSORS_ONLN), MAX_THREADS) - 1, started = 0;
  while (started < wanted && pthread_create(&others[started], NULL, work, &scan) == 0) started++;
  work(&scan);
  while (started > 0) pthread_join(others[--started], NULL);
  return root;
}
