// The one list of what can be called on a schedule. Python's methods, traces, the page's offers and
// the manual all come from it.
#pragma once

#include "core/schedule/schedule.h"

namespace relax::schedule {

struct Parameter {
  enum class Type : uint8_t {
    Loop,
    Block,
    LoopOrBlock,
    Loops,   // All the remaining positional arguments.
    Blocks,  // A list, which is empty by default.
    LoopOrBlocks,
    Flag,
    Int,
    Ints,
    Factors,  // Sizes, of which one may be None.
    Text,
    Value,
    ReadIndex,   // Of a buffer among those that the block reads,
    WriteIndex,  // or writes,
    Buffer,      // or either, as ("read", 0).
    AxisMap,     // From the axes of the block,
    IndexMap,    // or from the indices of the buffer.
    PadValue,
    Intrinsic,
  };
  enum class Form : uint8_t { Required, Optional, Positional };

  // For one that is optional.
  Argument fallback() const;

  std::string_view name;
  Type type;
  Form form = Form::Required;
  std::optional<int64_t> number{};  // The default of a flag or an integer; else that is None.
};

// The arguments of one call, as a primitive needs them.
struct Call {
  Attr operator[](size_t index) const { return arguments[index].plain(); }
  const Place& place(size_t index = 0) const { return schedule.place(arguments[index].variable); }
  Places places(size_t index = 0) const;
  // Of the block that the first argument is; with whether it is written.
  std::pair<Buffer, bool> buffer(size_t index) const;
  // In the dtype of the loop that the first argument is. None is null.
  std::vector<Scalar> factors(size_t index) const;

  Schedule& schedule;
  std::vector<Argument>& arguments;  // What is left open is filled in, so that a trace repeats it.
  Name function;
};

struct Primitive {
  enum class Kind : uint8_t { Finds, Samples, Changes };
  enum class Gives : uint8_t { OneOrNone, List };

  std::string_view name;
  std::string_view summary;
  std::vector<Parameter> parameters;
  Scheduled (*run)(Call&);
  Gives gives = Gives::OneOrNone;
  Kind kind = Kind::Changes;
  std::string_view idle{};  // Why it may change nothing.
};

const std::vector<Primitive>& all_primitives();
// Fails where there is none.
const Primitive& primitive_named(std::string_view name);

// In queries.cpp and sampling.cpp.
std::vector<Primitive> query_records();
std::vector<Primitive> sampling_records();

}  // namespace relax::schedule
