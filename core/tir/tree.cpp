#include "core/tir/tree.h"

#include "core/ir/tir_rewriter.h"

namespace relax::tir {
namespace {

template <typename Node>
Stmt with_body(const Node* node, Stmt body) {
  if (!body || body == node->body) return body ? node : nullptr;
  Node copy = *node;
  copy.body = body;
  return make(copy);
}

Stmt or_nothing(Stmt stmt) { return stmt ? stmt : sequence({}); }

Stmt side_by_side(Stmt first, Stmt second) {
  if (!first || !second) return first ? first : second;
  return sequence({first, second});
}

}  // namespace

Stmt with_children(Stmt stmt, FunctionRef<Stmt(Stmt)> child) {
  if (const auto* loop = stmt->as<For>()) return with_body(loop, child(loop->body));
  if (const auto* loop = stmt->as<While>()) return with_body(loop, or_nothing(child(loop->body)));
  if (const auto* marked = stmt->as<Annotated>()) return with_body(marked, child(marked->body));
  if (const auto* seq = stmt->as<StmtSeq>()) {
    std::vector<Stmt> stmts = map_each(seq->stmts, child);
    if (std::ranges::equal(stmts, seq->stmts)) return stmt;
    std::erase(stmts, nullptr);
    return stmts.empty() ? nullptr : sequence(stmts);
  }
  if (const auto* block = stmt->as<Block>()) {
    Block copy = *block;
    if (block->init) copy.init = child(block->init);
    copy.body = or_nothing(child(block->body));
    return copy.init == block->init && copy.body == block->body ? stmt : make(copy);
  }
  if (const auto* branch = stmt->as<IfElse>()) {
    IfElse copy = *branch;
    copy.then_body = or_nothing(child(branch->then_body));
    if (branch->else_body) copy.else_body = child(branch->else_body);
    const bool is_same = copy.then_body == branch->then_body && copy.else_body == branch->else_body;
    return is_same ? stmt : make(copy);
  }
  return stmt;
}

Stmt with_outer_blocks(Stmt stmt, FunctionRef<Stmt(const Block&)> block) {
  if (stmt->as<Block>()) return block(*stmt->as<Block>());
  return with_children(stmt, [&](Stmt child) { return with_outer_blocks(child, block); });
}

Stmt substitute(Stmt stmt, const ScalarMap& values) {
  TirRewriter rewriter;
  rewriter.variables = values;
  return rewriter.rewrite(stmt);
}

bool mentions(Scalar value, Scalar var) {
  return value && any_node(value, [&](Scalar part) { return part == var; });
}

const Place* Place::scope() const {
  const Place* outer = parent;
  while (outer && !outer->block()) outer = outer->parent;
  return outer;
}

Places Place::loops() const {
  Places found;
  for (const Place* outer = parent; outer && !outer->block(); outer = outer->parent) {
    if (outer->loop()) found.push_back(outer);
  }
  std::ranges::reverse(found);
  return found;
}

Places Place::blocks() const {
  Places found;
  for (const Place* inner = this + 1; inner < this + size;
       inner += inner->block() ? inner->size : 1) {
    if (inner->block()) found.push_back(inner);
  }
  return found;
}

Places Place::statements() const {
  const Place* body = this + 1;
  if (block() && block()->init) body += body->size;
  if (!body->stmt->as<StmtSeq>()) return {body};
  Places found;
  for (const Place* each = body + 1; body->holds(*each); each += each->size) found.push_back(each);
  return found;
}

Tree::Tree(const PrimFunc* function) {
  size_t count = 0;
  for_each_stmt(function->body, [&](Stmt /*stmt*/) { ++count; });
  places_.reserve(count);
  add(function->body, nullptr, function);
}

void Tree::add(Stmt stmt, const Place* parent, const PrimFunc* function) {
  const size_t first = places_.size();
  Place& place = places_.emplace_back(Place{stmt, parent, function});
  for_each_child(stmt, [&](Stmt child) { add(child, &place, function); });
  place.size = places_.size() - first;
}

const Place& common_ancestor(const Place& a, const Place& b) {
  const Place* shared = &a;
  while (!shared->holds(b)) shared = shared->parent;
  return *shared;
}

Edits& Edits::change(const Place& place, Change change) {
  changes_.emplace(&place, std::move(change));
  return *this;
}

Edits& Edits::replace(const Place& place, Stmt stmt) {
  return change(place, [stmt](Stmt /*old*/) { return stmt; });
}

Edits& Edits::insert_before(const Place& place, Stmt stmt) {
  return change(place, [stmt](Stmt old) { return side_by_side(stmt, old); });
}

Edits& Edits::insert_after(const Place& place, Stmt stmt) {
  return change(place, [stmt](Stmt old) { return side_by_side(old, stmt); });
}

Stmt Edits::rebuilt(const Place& place) const {
  auto change = changes_.lower_bound(&place);
  if (change == changes_.end() || !place.holds(*change->first)) return place.stmt;
  const Place* next = &place + 1;
  Stmt stmt = with_children(
      place.stmt, [&](Stmt /*child*/) { return rebuilt(*std::exchange(next, next + next->size)); });
  for (; change != changes_.end() && change->first == &place; ++change) stmt = change->second(stmt);
  return stmt;
}

const PrimFunc* Edits::result() const {
  const Place& root = changes_.begin()->first->root();
  const PrimFunc& old = *root.function;
  return make_prim_func(old.params, or_nothing(rebuilt(root)), old.attrs, old.result_dtype,
                        old.origins);
}

}  // namespace relax::tir
