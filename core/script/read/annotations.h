#pragma once

#include "core/script/read/evaluator.h"

namespace relax::script {

// The types that the annotations of one function give. A model writes a few types thousands of
// times, so each is evaluated again only when a name in it has come to mean something else.
class Annotations {
 public:
  explicit Annotations(Evaluator& evaluator) : evaluator_(evaluator) {}

  StructInfo type_of(const python::Node* annotation);

 private:
  struct Mention {
    std::string_view name;
    Scalar size;  // Null for a name that is not in scope, such as `R`.
  };
  struct Known {
    StructInfo type = nullptr;
    std::vector<Mention> mentions;
  };

  // False where a name stands for something other than a size.
  bool find_mentions(const python::Node* node, std::vector<Mention>& mentions) const;
  bool still_holds(const Mention& mention) const;

  Evaluator& evaluator_;
  // By the children, which repeated annotations share.
  HashMap<const python::Node* const*, Known> known_;
};

}  // namespace relax::script
