#include "core/schedule/rewriting.h"
namespace relax::schedule {
Scheduled decompose_padding(const Place&, const Place&) { unsupported("not supported"); }
Scheduled blockize(const Places&) { unsupported("not supported"); }
}
