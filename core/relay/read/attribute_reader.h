#pragma once

#include <unordered_map>

#include "core/relay/attributes.h"
#include "core/relay/ops/op.h"
#include "core/relay/read/scanner.h"

namespace relax::relay {

struct WrittenAttribute {
  Attribute attribute;
  SourceRange range;
};

// Reads `name=value` into `written`, if that is what comes next.
bool accept_attribute(Scanner& scanner, std::vector<WrittenAttribute>& written);

// In the order given.
Attributes as_written(const std::vector<WrittenAttribute>& written);

// In the order that TVM keeps them in, with True and False as numbers.
Attributes function_attributes(const std::vector<WrittenAttribute>& written);

// Checks the attributes of calls against their operators' records.
class OperatorAttributes {
 public:
  // All that `op` has, in its order.
  Attributes complete(const Op& op, const std::vector<WrittenAttribute>& written);

 private:
  std::unordered_map<const Op*, std::vector<Attribute>> declared_;
};

}  // namespace relax::relay
