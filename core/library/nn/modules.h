// An nn.Module is a tree: its attributes, or a container's items, may be parameters and other modules.
#pragma once

#include "core/library/nn/tensor.h"

namespace relax::library::nn {

struct Part {
  Name name;  // Dotted, as "layers.0.weight".
  Value value;
};

// The list or the dictionary that a container keeps its items in. Nothing for another module.
std::optional<Value> items_of(Host& host, const Value& module);

// The parameters, or the effects, of a module and of those in it, in the order that they were added.
std::vector<Part> parameters_of(Host& host, const Value& module, std::string_view prefix = "");
std::vector<Part> effects_of(Host& host, const Value& module);

// An attribute of the object whose method is being called.
inline Value own(Arguments& a, std::string_view name) {
  return python::known(a.python.attribute(a.self(), name));
}
inline Value keep(Arguments& a, std::string_view name, const Value& value) {
  a.python.set_attribute(a.self(), name, value);
  return value;
}

// Calls a method of a module. Where `define_subroutine` is set, `forward` becomes a function of its own.
Value call_method(const Value& module, std::string_view name, Arguments& arguments);

}  // namespace relax::library::nn
