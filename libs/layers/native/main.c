// Reads Docker's layer directories for a caller that has only the Docker API.
#include "commands.h"
#include "manifest.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char **own_arguments;

static void send_file(Request request) {
  int file = open(request.fields[0], O_RDONLY | O_CLOEXEC);
  char chunk[64 * 1024];
  ssize_t count = -1;
  while (file >= 0 && (count = read(file, chunk, sizeof chunk)) > 0) wire_data(chunk, count);
  if (count < 0) fail("Cannot read %s: %m.", request.fields[0]);
  close(file);
}

static void list_missing(Request request) {
  for (size_t i = 0; i < request.count; i++)
    if (access(request.fields[i], F_OK) != 0 && errno == ENOENT)
      wire_note("missing", "%s", request.fields[i]);
}

static void forget(Request request) { manifest_remove_others(request.fields[0], ""); }

// Gives back all memory and files, far sooner than Docker could start another process.
static void restart(Request request) {
  (void)request;
  execv(own_arguments[0], own_arguments);
  fail("The snapshot helper cannot restart: %m.");
}

static const struct {
  const char *name;
  size_t min_fields;
  void (*run)(Request);
} COMMANDS[] = {
    {"begin", 4, capture_begin},    {"scan", 1, capture_scan},  {"copy", 1, capture_copy},
    {"send", 1, capture_send},      {"merge", 1, images_merge}, {"diff", 1, images_diff},
    {"measure", 1, images_measure}, {"read", 1, send_file},     {"missing", 0, list_missing},
    {"forget", 1, forget},          {"restart", 0, restart},    {"keep", 0, capture_keep},
    {"weigh", 1, box_weigh},
};

static void run(const char *name, Request request) {
  for (size_t i = 0; i < sizeof COMMANDS / sizeof *COMMANDS; i++)
    if (strcmp(COMMANDS[i].name, name) == 0 && request.count >= COMMANDS[i].min_fields)
      return COMMANDS[i].run(request);
  fail("The snapshot helper does not know the request \"%s\".", name);
}

int main(int count, char **arguments) {
  (void)count;
  own_arguments = arguments;
  // The request after a restart may already be waiting, and a buffer would lose it.
  setvbuf(stdin, NULL, _IONBF, 0);
  for (;;) {
    wire_note("ok", "%s", "");
    wire_flush();
    Request line = wire_request();
    run(line.fields[0], (Request){line.fields + 1, line.count - 1});
  }
}
