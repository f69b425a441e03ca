// Leaves a remark on a loop or a block, for a later pass or a tuner to act on.
//
//   for i in range(4):    =>    for i in T.serial(4, annotations={"pragma_unroll_explicit": 1}):

#include "core/schedule/rewriting.h"

namespace relax::schedule {
namespace {

Attrs annotations_of(const Place& place) {
  return place.loop() ? place.loop()->annotations : place.block()->annotations;
}

Scheduled with_annotations(const Place& place, Attrs annotations) {
  Edits edits;
  if (place.loop()) edits.edit<For>(place, [&](For& loop) { loop.annotations = annotations; });
  if (place.block())
    edits.edit<Block>(place, [&](Block& block) { block.annotations = annotations; });
  return {edits.result()};
}

}  // namespace

Scheduled annotate(const Place& place, Name key, const Attr& value) {
  // The first one stands.
  if (annotations_of(place).has(key)) return {place.function};
  return with_annotations(place, annotations_of(place).with(key, value));
}

Scheduled unannotate(const Place& place, Name key) {
  if (!annotations_of(place).has(key)) refuse(place, called(place), " has no annotation ", key);
  return with_annotations(place, annotations_of(place).without(key));
}

}  // namespace relax::schedule
