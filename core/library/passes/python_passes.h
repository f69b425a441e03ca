// Passes and callbacks that a script defines.
#pragma once

#include "core/library/modules.h"
#include "core/python/containers.h"

namespace relax::library {

class Host;

// The `transform` of such a pass.
struct PythonPass {
  enum class Level : uint8_t { Module, Function, DataflowBlock };

  Module operator()(const Module& module, PassContext& context) const;

  Host* host;
  Level level;
  Value function;  // With the instance bound, where the pass is a class.
};

// What an instance of a class with one of the decorators keeps.
struct PassInstance final : python::Object {
  std::string_view class_name() const override { return "object"; }

  const PassObject* pass = nullptr;
  Values positional;  // That it was made with.
  std::vector<Arguments::Keyword> keywords;
  std::vector<python::Dict::Entry> first_attributes;
};

// Null for anything but a pass, such as an instance of such a class.
const PassObject* pass_object_in(const Value& value);

// A Callback that calls a function of the script derives from this too.
struct PythonCallback {
  virtual ~PythonCallback() = default;

  Value function;
};

// A pass's argument for the parameter `name`, with a Callback for each function that it takes there.
Value with_callbacks(Host& host, std::string_view name, const Value& value);

}  // namespace relax::library
