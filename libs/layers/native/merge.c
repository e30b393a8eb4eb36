// Makes the one layer that turns a first image into a second.
#include "commands.h"
#include "images.h"
#include "layer.h"
#include "spool.h"

static void plan_changes(const Images *images, Plan *plan, Node *before, Node *directory) {
  for (Pairs pair = images_descend(images, before, directory); pairs_next(&pair);) {
    if (!pair.after) {
      plan_remove(plan, directory, pair.before);
    } else if (!images_share(images, pair.before, pair.after)) {
      plan_add(plan, pair.after);
      if (is_directory(pair.after)) plan_changes(images, plan, pair.before, pair.after);
    }
  }
}

static Plan plan_merge(const Images *images) {
  Plan plan = {0};
  plan_changes(images, &plan, images->before_root, images->after_root);
  plan_finish(&plan, images->after_root);
  return plan;
}

void images_measure(Request request) {
  Images images = images_open(request);
  Plan plan = plan_merge(&images);
  plan_report(&plan);
}

void images_merge(Request request) {
  Images images = images_open(request);
  Plan plan = plan_merge(&images);
  spool_open(STATE_DIRECTORY);
  // An image does not change, so its content can be read as it is sent.
  for (size_t i = 0; i < plan.members.count; i++)
    spool_add(&images.after, plan.members.items[i], false);
  layer_send(&images.after, &plan);
}
