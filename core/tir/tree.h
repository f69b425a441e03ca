// A PrimFunc's statements with what stands around each, and changes to some of them.
#pragma once

#include <map>

#include "core/ir/expr.h"

namespace relax::tir {

struct Place;
using Places = std::vector<const Place*>;

// The places of a tree lie side by side in the order of the text, so their addresses compare.
struct Place {
  // Null where the statement is of another kind.
  const For* loop() const { return stmt->as<For>(); }
  const Block* block() const { return stmt->as<Block>(); }

  // Itself, and all that is inside it.
  std::span<const Place> subtree() const { return {this, size}; }
  bool holds(const Place& other) const { return &other >= this && &other < this + size; }
  const Place& root() const { return parent ? parent->root() : *this; }
  // The innermost block around it. Null for the root.
  const Place* scope() const;
  // Those around it within its scope, the outermost first.
  Places loops() const;
  // The blocks inside it that are inside no other of them.
  Places blocks() const;
  // Of a loop or a block: the statements of its body.
  Places statements() const;

  Stmt stmt;
  const Place* parent;
  const PrimFunc* function;
  size_t size = 1;
};

class Tree {
 public:
  explicit Tree(const PrimFunc* function);
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  const Place& root() const { return places_[0]; }

 private:
  void add(Stmt stmt, const Place* parent, const PrimFunc* function);

  std::vector<Place> places_;
};

const Place& common_ancestor(const Place& a, const Place& b);

// Changes to one tree. Each sees its statement with the changes inside that already made.
class Edits {
 public:
  using Change = std::function<Stmt(Stmt)>;

  Edits& change(const Place& place, Change change);
  Edits& replace(const Place& place, Stmt stmt);
  // A loop that is left empty goes too.
  Edits& remove(const Place& place) { return replace(place, nullptr); }
  Edits& insert_before(const Place& place, Stmt stmt);
  Edits& insert_after(const Place& place, Stmt stmt);
  // With a copy of the node to write to.
  template <typename Node>
  Edits& edit(const Place& place, const std::function<void(Node&)>& write) {
    return change(place, [write](Stmt stmt) -> Stmt {
      Node copy = *stmt->as<Node>();
      write(copy);
      return make(copy);
    });
  }

  const PrimFunc* result() const;

 private:
  Stmt rebuilt(const Place& place) const;

  std::multimap<const Place*, Change> changes_;
};

// `stmt` with what `child` gives for each statement right inside it. Null stands for none.
Stmt with_children(Stmt stmt, FunctionRef<Stmt(Stmt)> child);
// The same for each block in `stmt` that is inside no other.
Stmt with_outer_blocks(Stmt stmt, FunctionRef<Stmt(const Block&)> block);
Stmt substitute(Stmt stmt, const ScalarMap& values);
bool mentions(Scalar value, Scalar var);

}  // namespace relax::tir
