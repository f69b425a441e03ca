#include "core/analysis/aliasing/liveness.h"

#include <map>

namespace relax {

using namespace memory;

Liveness::Liveness(const Function* function, ModuleMemory& module)
    : trace_(trace(function, module, {}, Assume::TheMost)),
      needed_until_(last_uses_through_links(trace_)) {
  // What may be made of a source is also needed as long as that is.
  for (const auto [piece, source] : trace_.links)
    needed_until_[piece] = std::max(needed_until_[piece], needed_until_[source]);
}

bool Liveness::is_spent(Expr tensor, const Var* binding) const {
  const Piece piece = trace_.place_of(tensor).piece;
  return piece != no_piece && needed_until_[piece] <= trace_.sites.find(binding)->end;
}

// Two pieces of one group may only both be sources of a third. Going back from each, latest piece
// first, finds whether they have a source in common.
bool Liveness::may_overlap(Expr a, Expr b) {
  constexpr size_t most_steps = 256;
  const Piece first = trace_.place_of(a).piece;
  const Piece second = trace_.place_of(b).piece;
  if (first == no_piece || second == no_piece || trace_.group_of(first) != trace_.group_of(second))
    return false;
  std::map<Piece, bool, std::greater<>> is_of_first{{first, true}};
  if (!is_of_first.try_emplace(second, false).second) return true;
  for (size_t step = 0; step < most_steps; ++step) {
    if (is_of_first.empty()) return false;
    const auto [piece, side] = *is_of_first.begin();
    is_of_first.erase(piece);
    for (const Trace::Link& link :
         std::ranges::equal_range(trace_.links, piece, {}, &Trace::Link::piece)) {
      if (is_of_first.try_emplace(link.source, side).first->second != side) return true;
    }
  }
  return true;
}

}  // namespace relax
