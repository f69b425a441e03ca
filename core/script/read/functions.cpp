#include "core/script/read/functions.h"

namespace relax::script {

void read_func_attr(Arguments& arguments, Attrs& attrs) {
  std::vector<NamedAttr> all = attrs.to_vector();
  for (const NamedAttr& entry :
       Evaluator::of(arguments).to_annotations(arguments.required("attrs"))) {
    if (attrs.has(entry.name)) fail("the attribute ", entry.name, " is set twice");
    all.push_back(entry);
  }
  attrs = all;
}

Attrs with_linkage(Attrs attrs, const python::Statement& def, const Decoration& decoration) {
  if (!attrs.has("global_symbol"))
    return decoration.is_private ? attrs : attrs.with("global_symbol", Name(def.name));
  if (decoration.is_private) fail_at(def.range, "a private function cannot have a global_symbol");
  return attrs;
}

}  // namespace relax::script
