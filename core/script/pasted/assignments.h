// What a script's lines do to its names: `=`, `+=`, and methods such as `append`.
#pragma once

#include <vector>

#include "core/script/pasted/script_names.h"

namespace relax::script {

class Assignments {
 public:
  Assignments(ScriptNames& names, std::vector<Span>& lost) : names_(names), lost_(lost) {}

  // `meaning` is that of the statement's value.
  void follow(const python::Statement& assignment, const Meaning& meaning);
  // `passes.append(p)` is `passes = [*passes, p]`.
  void follow_method(const python::Node* call);
  // A line that the parser does not take, such as `a = b = seq(mod)` or `del mod["f"]`.
  void follow_unread(Span line);

 private:
  // `name` is changed at `place`, in a way that cannot be followed. A module goes on without that.
  void lose(std::string_view name, Span place);
  // Assigns `more` to `name`, between words of our own that mention its earlier value.
  void grow(std::string_view name, std::string_view opening, const python::Node* more,
            std::string_view closing);

  ScriptNames& names_;
  std::vector<Span>& lost_;
};

}  // namespace relax::script
