// Runs through a function once, with a piece of memory in place of each tensor, and records which
// pieces may be the same and when each is read and written.
//
//   a = R.sin(x)                        a: piece 1
//   t = (a, y)                          t: (piece 1, piece 0)
//   b = R.call_tir_inplace(t[0])        b: piece 2, which is linked to 1 and in its group
//
// Most passes ask their questions of aliasing.h, which is built on this.
#pragma once

#include "core/ir/module.h"

namespace relax {
class ModuleMemory;
}

namespace relax::memory {

// In the order of the text, so that both sides of an `if` seem to run. A binding has three moments:
// it reads, it writes, and it reads again what it may need after it has begun to write.
using Time = uint32_t;
inline constexpr Time forever = UINT32_MAX;
inline constexpr Time after_the_return = forever - 1;

using Piece = uint32_t;
inline constexpr Piece no_piece = UINT32_MAX;

struct Summary;

// The memory of a tensor or an object, of each field of a tuple, or of what a function captures.
struct Place {
  Piece piece = no_piece;
  List<Place> fields{};
  const Summary* function = nullptr;  // Null unless it is known which function this is.
};

void for_each_piece(const Place& place, FunctionRef<void(Piece)> visit);

// A function as its callers see it. The pieces of these places are positions in `groups`.
struct Summary {
  struct Group {
    bool is_written = false;
    bool is_static = false;  // It lasts from call to call, as a constant does.
  };

  Name name;           // Empty for a local function.
  List<Place> inputs;  // The parameters, and then what it captures.
  Place result;
  List<Group> groups;
  bool writes_static;
};

// What is done, outside some code, with the memory that it takes and gives.
struct Callers {
  bool pass_aliases = false;
  bool overwrite_arguments = false;  // Once it has returned.
  bool overwrite_result = false;
  bool are_guessed = false;  // Not all of them are in sight.
  bool exist = false;
};

enum class Assume : uint8_t {
  // R.reshape copies, as it does once it is lowered, and no external function returns an operand.
  TheLeast,
  WhatIsKnown,
  // Whatever only rearranges is a view, a function may return any argument, and the outputs of a
  // block are needed for ever.
  TheMost,
};

struct Trace {
  struct Life {
    Time born;
    Time last_use;  // `forever` for what the caller sees.
    Piece parent;   // A union-find forest of the pieces that may be the same.
    bool is_static = false;
  };

  // `piece` may be the memory of `source`, an earlier one.
  struct Link {
    Piece piece;
    Piece source;
  };

  struct Access {
    Piece piece;
    Time time;
    bool is_write;
  };

  // A parameter or a binding. That of an `if` spans its branches.
  struct Site {
    Place place;
    Time begin = 0;
    Time end = 0;
    uint32_t first_access = 0;
    uint32_t end_access = 0;
  };

  struct FunctionCall {
    Name callee;
    Place arguments;
    Place result;
    Time end;
  };

  // Of a leaf or a field of one. What the function never mentions has no memory.
  Place place_of(Expr value) const;

  // The one piece that stands for all which may be the same as `piece`.
  Piece group_of(Piece piece);
  void join(Piece a, Piece b);

  std::vector<Life> lives;  // By piece.
  std::vector<Link> links;  // By piece, too.
  std::vector<Access> accesses;
  std::vector<FunctionCall> calls;  // Of the module's Relax functions.
  HashMap<Expr, Site> sites;        // By variable or constant.
  HashMap<const Seq*, Time> scope_ends;
  const Summary* summary = nullptr;
};

// `function` may use variables that it does not define, which count as parameters.
Trace trace(const Function* function, ModuleMemory& module, Callers callers = {},
            Assume assume = Assume::WhatIsKnown);

// For each piece, the last use of it or of any that may be made of it.
std::vector<Time> last_uses_through_links(const Trace& trace);

}  // namespace relax::memory
