#include "core/analysis/aliasing/trace.h"

#include "core/analysis/aliasing/module_memory.h"
#include "core/analysis/call_graph.h"
#include "core/analysis/scopes.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/ops/memory.h"
#include "core/ops/runtime.h"
#include "core/support/scoped_map.h"

namespace relax::memory {
namespace {

using Pieces = std::vector<Piece>;

Place tuple_of(List<Place> fields) { return {.fields = fields}; }

// Each field of a tuple that is only known as a whole may be any of its memory.
Place field_of(const Place& tuple, size_t index) {
  return index < tuple.fields.size() ? tuple.fields[index] : tuple;
}

Pieces pieces_of(const Place& place) {
  Pieces pieces;
  for_each_piece(place, [&](Piece piece) { pieces.push_back(piece); });
  return pieces;
}

// Calls `visit` on each piece of `formal`, with each piece of `actual` that it stands for.
void pair_up(const Place& formal, const Place& actual, FunctionRef<void(Piece, Piece)> visit) {
  if (formal.piece != no_piece)
    return for_each_piece(actual, [&](Piece piece) { visit(formal.piece, piece); });
  const bool are_alike = formal.fields.size() == actual.fields.size();
  for (size_t i = 0; i < formal.fields.size(); ++i)
    pair_up(formal.fields[i], are_alike ? actual.fields[i] : actual, visit);
}

Place renumbered(Place place, FunctionRef<Piece(Piece)> number) {
  if (place.piece != no_piece) place.piece = number(place.piece);
  place.fields = List<Place>::of_each(
      place.fields, [&](const Place& field) { return renumbered(field, number); });
  return place;
}

class Tracer {
 public:
  Tracer(const Function* function, ModuleMemory& module, Assume assume)
      : function_(function), module_(module), assume_(assume) {}

  Trace run(Callers callers) {
    const auto params =
        map_each(function_->params, [&](const Var* param) { return look_up(param); });
    const Place result = follow_scope(function_->body);
    trace_.summary = summarize(tuple_of(params), result, 0);
    expose(tuple_of(borrowed_), result, callers);
    for (const Interface& local : escaped_) {
      if (module_.has_writes()) expose(local.params, local.result, {true, true, true});
    }
    return std::move(trace_);
  }

 private:
  struct Interface {
    Place params;
    Place result;
  };

  Time writing() const { return now_ + 1; }
  Time finishing() const { return now_ + 2; }

  Piece new_piece(const Pieces& sources = {}) {
    const auto piece = static_cast<Piece>(trace_.lives.size());
    trace_.lives.push_back({finishing(), finishing(), piece});
    for (const Piece source : sources) {
      trace_.links.push_back({piece, source});
      trace_.join(source, piece);
    }
    return piece;
  }

  // A piece for each part of `type` that has memory. Each may be any of `sources`.
  Place new_place(StructInfo type, Pieces sources = {}) {
    if (type->kind == StructKind::Prim || type->kind == StructKind::Shape || type->is_void())
      return {};
    if (!type->is_tuple()) return {new_piece(sources)};
    if (sources.size() > 1) sources = {new_piece(sources)};  // So that no field lists them all.
    return tuple_of(List<Place>::of_each(
        type->fields, [&](StructInfo field) { return new_place(field, sources); }));
  }

  void keep(const Place& place) {
    for_each_piece(place, [&](Piece piece) { trace_.lives[piece].last_use = forever; });
  }

  // Memory that is there before the function starts.
  Place borrow(StructInfo type, bool is_static) {
    const Place place = new_place(type);
    for_each_piece(place,
                   [&](Piece piece) { trace_.lives[piece] = {0, forever, piece, is_static}; });
    return place;
  }

  // All that callees keep from call to call.
  Piece hidden_state() {
    if (hidden_state_ == no_piece) hidden_state_ = borrow(object_sinfo(), true).piece;
    return hidden_state_;
  }

  void expose(const Place& inputs, const Place& result, Callers callers) {
    keep(inputs);
    keep(result);
    const ScopedValue later(now_, after_the_return - 1);
    if (callers.overwrite_arguments) write(inputs);
    if (callers.overwrite_result) write(result);
    const Pieces given = callers.pass_aliases ? pieces_of(inputs) : Pieces();
    for (const Piece piece : given) trace_.join(given[0], piece);
  }

  void use(const Place& place, Time time) {
    for_each_piece(place, [&](Piece piece) {
      Time& last_use = trace_.lives[piece].last_use;
      last_use = std::max(last_use, time);
    });
  }

  void read(const Place& place, Time time) {
    use(place, time);
    for_each_piece(place, [&](Piece piece) { trace_.accesses.push_back({piece, time, false}); });
  }

  void write(const Place& place) {
    for_each_piece(place,
                   [&](Piece piece) { trace_.accesses.push_back({piece, writing(), true}); });
  }

  Place look_up(Expr leaf) {
    if (const Trace::Site* site = trace_.sites.find(leaf)) return site->place;
    const Place place = borrow(leaf->sinfo, leaf->as<Constant>() != nullptr);
    if (leaf->as<Var>()) borrowed_.push_back(place);
    trace_.sites[leaf] = {place};
    return place;
  }

  // Of what neither calls nor branches.
  Place place_of(Expr value) {
    if (const auto* tuple = value->as<Tuple>()) return places_of(tuple->fields);
    if (const auto* item = value->as<TupleItem>())
      return field_of(place_of(item->tuple), item->index);
    if (const auto* global = value->as<GlobalVar>()) return place_of_global(global);
    if (!value->as<Var>() && !value->as<Constant>()) return {};
    const Place place = look_up(value);
    // A local function that is used as a value may be called from anywhere.
    if (const Interface* local = place.function ? locals_.find(place.function) : nullptr)
      escaped_.push_back(*local);
    return place;
  }

  Place places_of(Exprs values) {
    return tuple_of(List<Place>::of_each(values, [&](Expr value) { return place_of(value); }));
  }

  Place place_of_global(const GlobalVar* global) {
    return {.function = module_.summary_of(global->name)};
  }

  Place follow_scope(const Seq* seq) {
    for (const BindingBlock& block : seq->blocks) {
      for (const Binding& binding : block.bindings) follow(binding);
    }
    now_ += 3;
    const Place result = place_of(seq->result);
    use(result, now_);
    trace_.scope_ends[seq] = finishing();
    return result;
  }

  void follow(const Binding& binding) {
    now_ += 3;
    Trace::Site site{.begin = now_, .first_access = access_count()};
    const Expr value = binding.value;
    if (const auto* call = value->as<Call>()) {
      site.place = follow_call(call, binding.var);
    } else if (const auto* branch = value->as<If>()) {
      read(place_of(branch->condition), now_);
      const Place then_result = follow_scope(branch->then_branch);
      site.place = either(then_result, follow_scope(branch->else_branch));
    } else if (const auto* function = value->as<Function>()) {
      site.place = follow_local_function(function, binding.var);
      site.first_access = access_count();  // It does nothing until it is called.
    } else {
      site.place = place_of(value);
      use(site.place, now_);
    }
    site.end = finishing();
    site.end_access = access_count();
    if (assume_ == Assume::TheMost && !binding.var->is_dataflow) keep(site.place);
    trace_.sites[binding.var] = site;
  }

  uint32_t access_count() const { return static_cast<uint32_t>(trace_.accesses.size()); }

  Place either(const Place& a, const Place& b) {
    if (a.fields.empty() || a.fields.size() != b.fields.size() || a.function || b.function) {
      use(tuple_of({a, b}), now_);
      return {new_piece(pieces_of(tuple_of({a, b})))};
    }
    size_t index = 0;
    return tuple_of(List<Place>::of_each(
        a.fields, [&](const Place& field) { return either(field, b.fields[index++]); }));
  }

  // The body is followed where it stands, and each call repeats what it does to outside memory.
  Place follow_local_function(const Function* function, const Var* self) {
    std::vector<Place> captured;
    for (const Var* var : free_vars(function)) {
      if (var != self) captured.push_back(look_up(var));
    }
    trace_.sites[self] = {tuple_of(captured)};
    std::vector<Place> inputs;
    for (const Var* param : function->params) {
      inputs.push_back(new_place(param->sinfo));
      trace_.sites[param] = {inputs.back()};
    }
    const Place params = tuple_of(inputs);
    if (assume_ == Assume::TheMost) keep(params);
    const uint32_t first_access = access_count();
    const Place result = follow_scope(function->body);
    inputs.insert(inputs.end(), captured.begin(), captured.end());
    const Summary* summary = summarize(tuple_of(inputs), result, first_access);
    locals_[summary] = {params, result};
    return {.fields = captured, .function = summary};
  }

  const Summary* summarize(const Place& inputs, const Place& result, size_t first_access) {
    HashMap<Piece, Piece> numbers;
    std::vector<Summary::Group> groups;
    const auto number = [&](Piece piece) {
      const Piece group = trace_.group_of(piece);
      const auto [position, is_new] = numbers.try_add(group, static_cast<Piece>(groups.size()));
      if (is_new) groups.push_back({.is_static = trace_.lives[group].is_static});
      return position;
    };
    Summary summary{{}, renumbered(inputs, number).fields, renumbered(result, number), {}, false};
    for (const Trace::Access& access : std::span(trace_.accesses).subspan(first_access)) {
      if (!access.is_write) continue;
      const Piece group = trace_.group_of(access.piece);
      if (const Piece* position = numbers.find(group)) groups[*position].is_written = true;
      summary.writes_static = summary.writes_static || trace_.lives[group].is_static;
    }
    summary.groups = groups;
    return make(summary);
  }

  Place follow_call(const Call* call, const Var* result) {
    using namespace ops;
    if (const auto outside = as_outside_call(call, module_.module()))
      return follow_outside_call(*outside, result);
    const Op* op = call->op;
    if (!op) {
      const Place callee = call->callee->as<Var>() ? look_up(call->callee) : place_of(call->callee);
      return invoke(callee, places_of(call->args), call);
    }
    const Place operands = places_of(call->args);
    if (op == &invoke_closure || op == &invoke_pure_closure)
      return invoke(operands.fields[0], operands.fields[1], call);
    // A move to another device copies, but one to the same device does not.
    if ((only_names_memory(op) && op != &to_vdevice) || op == &shape_of || op == &make_closure) {
      use(operands, now_);
    } else {
      read(operands, now_);
    }
    if (op == &make_closure) {
      Place closure = operands.fields[1];
      closure.function = operands.fields[0].function;
      return closure;
    }
    const bool passes_on =
        only_names_memory(op) ||
        (assume_ == Assume::TheMost ? may_become_view(op)
                                    : assume_ == Assume::WhatIsKnown && is_view(op));
    return new_place(call->sinfo, passes_on ? pieces_of(operands.fields[0]) : Pieces());
  }

  Place follow_outside_call(const OutsideCall& outside, const Var* result) {
    const Call* call = outside.call;
    const std::vector<size_t> written = module_.operand_access.written(outside);
    const auto operands = map_each(outside.operands, [&](Expr value) { return place_of(value); });
    for (size_t i = 0; i < operands.size(); ++i) {
      const bool is_done_early =
          written.empty() || contains(written, i) ||
          (outside.is_pure && module_.operand_access.is_read_in_step(outside, i));
      read(operands[i], is_done_early ? now_ : finishing());
    }
    for (const size_t position : written) write(operands[position]);
    if (call->sinfo->is_void()) return {};

    Pieces returnable;
    if (!outside.allocates_results && !outside.kernel && assume_ != Assume::TheLeast &&
        is_used(result))
      returnable = pieces_of(tuple_of(operands));
    if (!call->attrs.has("inplace_indices")) return new_place(call->sinfo, returnable);
    size_t index = 0;
    const auto output = [&](StructInfo type) {
      const std::optional<size_t> input = ops::input_under(call, index++);
      return new_place(type, input ? pieces_of(operands[*input]) : returnable);
    };
    if (!call->sinfo->is_tuple()) return output(call->sinfo);
    return tuple_of(List<Place>::of_each(call->sinfo->fields, output));
  }

  bool is_used(const Var* var) {
    if (!used_) used_ = used_vars(function_);
    return used_->contains(var) || assume_ == Assume::TheMost;
  }

  Place invoke(const Place& callee, const Place& arguments, const Call* call) {
    std::vector<Place> given = arguments.fields.to_vector();
    given.insert(given.end(), callee.fields.begin(), callee.fields.end());
    const Summary* summary = callee.function;
    if (!summary || summary->inputs.size() != given.size()) {
      const Place all = tuple_of({callee, arguments});
      read(all, finishing());
      if (global_callee(call) ? module_.has_writes() : module_.may_pass_writing_functions())
        write(all);
      Pieces sources = pieces_of(all);
      sources.push_back(hidden_state());
      return new_place(call->sinfo, sources);
    }

    const Place inputs = tuple_of(given);
    std::vector<Pieces> sources(summary->groups.size());
    pair_up(tuple_of(summary->inputs), inputs, [&](Piece group, Piece piece) {
      // One that is given twice is overwritten under its other name too.
      const bool is_written = summary->groups[group].is_written;
      const bool is_repeated = trace_.lives[piece].last_use == now_;
      read({piece}, is_written && !is_repeated ? now_ : finishing());
      if (is_written) write({piece});
      sources[group].push_back(piece);
    });
    if (summary->writes_static) write({hidden_state()});
    const Place result = result_of(*summary, std::move(sources), inputs);
    if (const Interface* local = locals_.find(summary)) {
      // What the body may do to its parameters and its result depends on all of its calls.
      const auto join = [&](Piece inner, Piece outer) { trace_.join(inner, outer); };
      pair_up(local->params, arguments, join);
      pair_up(local->result, result, join);
    } else {
      trace_.calls.push_back({summary->name, inputs, result, finishing()});
    }
    return result;
  }

  Place result_of(const Summary& summary, std::vector<Pieces> sources, const Place& inputs) {
    const Piece any_input = assume_ == Assume::TheMost ? new_piece(pieces_of(inputs)) : no_piece;
    Pieces made(sources.size(), no_piece);
    return renumbered(summary.result, [&](Piece group) {
      if (made[group] != no_piece) return made[group];
      if (any_input != no_piece) sources[group].push_back(any_input);
      if (summary.groups[group].is_static) sources[group].push_back(hidden_state());
      return made[group] = new_piece(sources[group]);
    });
  }

  const Function* function_;
  ModuleMemory& module_;
  Assume assume_;
  Trace trace_;
  Time now_ = 0;
  Piece hidden_state_ = no_piece;
  std::vector<Place> borrowed_;  // The parameters, and the variables from outside.
  HashMap<const Summary*, Interface> locals_;
  std::vector<Interface> escaped_;
  std::optional<std::unordered_set<const Var*>> used_;
};

}  // namespace

void for_each_piece(const Place& place, FunctionRef<void(Piece)> visit) {
  if (place.piece != no_piece) visit(place.piece);
  for (const Place& field : place.fields) for_each_piece(field, visit);
}

Place Trace::place_of(Expr value) const {
  if (const auto* tuple = value->as<Tuple>())
    return tuple_of(List<Place>::of_each(tuple->fields, [&](Expr part) { return place_of(part); }));
  if (const auto* item = value->as<TupleItem>())
    return field_of(place_of(item->tuple), item->index);
  const Site* site = sites.find(value);
  return site ? site->place : Place();
}

Piece Trace::group_of(Piece piece) {
  while (lives[piece].parent != piece)
    piece = lives[piece].parent = lives[lives[piece].parent].parent;
  return piece;
}

void Trace::join(Piece a, Piece b) {
  a = group_of(a);
  b = group_of(b);
  lives[b].parent = a;
  lives[a].is_static = lives[a].is_static || lives[b].is_static;
}

Trace trace(const Function* function, ModuleMemory& module, Callers callers, Assume assume) {
  return Tracer(function, module, assume).run(callers);
}

std::vector<Time> last_uses_through_links(const Trace& trace) {
  std::vector<Time> times =
      map_each(trace.lives, [](const Trace::Life& life) { return life.last_use; });
  for (size_t i = trace.links.size(); i-- > 0;) {
    const auto [piece, source] = trace.links[i];
    times[source] = std::max(times[source], times[piece]);
  }
  return times;
}

}  // namespace relax::memory
