#include <map>

#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
#include "core/passes/memory/allocation.h"
#include "core/passes/memory/static_plan_block_memory/stages.h"

namespace relax::passes {
namespace {

using Kind = Lifetimes::Event::Kind;

// A tensor takes over only storage whose size is within this factor of its own.
constexpr int64_t tolerance = 16;

Scalar bytes_for(const Allocation& allocation, const SizeLimits& limits) {
  const DType dtype = allocation.dtype;
  Scalar known = int_imm(static_cast<int64_t>(dtype.element().bytes()) * dtype.lanes);
  Scalar unknown = int_imm(1);
  for (const Scalar size : allocation.shape->dims) {
    const Scalar largest = limits.largest(size);
    if (as_int(largest).value_or(0) < 0) fail("a tensor cannot have the negative size ", size);
    Scalar& product = as_int(largest) ? known : unknown;
    product = product * largest;
  }
  return known * unknown;
}

class Planner {
 public:
  Planner(const SizeLimits& limits, bool keeps_apart)
      : limits_(limits), keeps_apart_(keeps_apart) {}

  void allocate(const Binding& binding) {
    const Allocation allocation(binding.value->as<Call>());
    const Scalar bytes = bytes_for(allocation, limits_);
    const Place place{scopes_.back().function,
                      as_int(allocation.device->sinfo->value).value_or(-1)};
    if (place != Place()) plan.has_places_apart = true;
    Shelf& shelf =
        shelves_[{keeps_apart_ ? place : Place(), cat(allocation.dtype, " ", allocation.scope)}];
    const int64_t label = label_of(bytes);
    const auto spot = as_int(bytes) ? best_fit(shelf, label) : exact_fit(shelf, label);
    size_t index = storages_.size();
    if (spot == shelf.end()) {
      storages_.push_back({&shelf, label, place});
      plan.bytes.push_back(bytes);
      scopes_.back().storages.push_back(index);
    } else {
      index = spot->second;
      take_off_shelf(storages_[index]);
      if (storages_[index].is_out_of_scope || storages_[index].place != place)
        plan.misplaced.push_back(&binding);
      if (label > storages_[index].label) {
        storages_[index].label = label;
        plan.bytes[index] = bytes;
      }
    }
    plan.storage_of[binding.var] = index;
  }

  void release(const Var* tensor) {
    const size_t index = plan.storage_of.at(tensor);
    Storage& storage = storages_[index];
    if (keeps_apart_ && storage.is_out_of_scope) return;
    storage.spot = storage.shelf->emplace(storage.label, index);
  }

  // A branch may use what is free around it. A local function may not: it runs at other times.
  void enter(bool is_function) {
    const size_t function = is_function ? functions_seen_++ : scopes_.back().function;
    scopes_.push_back({function});
  }

  void leave() {
    for (const size_t index : scopes_.back().storages) {
      storages_[index].is_out_of_scope = true;
      if (keeps_apart_) take_off_shelf(storages_[index]);
      if (scopes_.size() > 1) plan.has_places_apart = true;
    }
    scopes_.pop_back();
  }

  StoragePlan plan;

 private:
  // The free storage of one dtype in one place, by label, and then in the order of release.
  using Shelf = std::multimap<int64_t, size_t>;
  using Place = std::pair<size_t, int64_t>;  // A function and a device.

  struct Storage {
    Shelf* shelf;
    int64_t label;
    Place place;
    bool is_out_of_scope = false;
    std::optional<Shelf::iterator> spot{};
  };
  struct Scope {
    size_t function;
    std::vector<size_t> storages{};  // Those that it defines.
  };

  // The smallest that is large enough, or else the largest, which will grow.
  static Shelf::iterator best_fit(Shelf& shelf, int64_t bytes) {
    const auto larger = shelf.lower_bound(bytes);
    if (larger != shelf.end() &&
        (bytes > INT64_MAX / tolerance || larger->first <= bytes * tolerance))
      return larger;
    if (larger == shelf.begin()) return shelf.end();
    const auto smaller = std::prev(larger);
    return smaller->first >= bytes / tolerance ? smaller : shelf.end();
  }

  static Shelf::iterator exact_fit(Shelf& shelf, int64_t label) {
    const auto first = shelf.lower_bound(label);
    return first != shelf.end() && first->first == label ? first : shelf.end();
  }

  // A literal size is its own label. Symbolic sizes that are proved equal share a negative one.
  int64_t label_of(Scalar bytes) {
    if (const auto literal = as_int(bytes)) return *literal;
    std::vector<std::pair<Scalar, int64_t>>& alike = labels_[sample_of(bytes)];
    for (const auto& [known, label] : alike) {
      if (limits_.analyzer().proves_equal(known, bytes)) return label;
    }
    return alike.emplace_back(bytes, --last_label_).second;
  }

  // The size for one arbitrary choice of its variables. Sizes that differ there need no proof.
  std::optional<int64_t> sample_of(Scalar bytes) {
    for_each_node(bytes, [&](Scalar node) {
      if (!is_var(node) || samples_.contains(node)) return;
      const Interval room = limits_.analyzer().bounds(node);
      const int64_t sample = std::clamp<int64_t>(101 + std::ssize(samples_), room.low, room.high);
      samples_.emplace(node, int_imm(sample, node->dtype));
    });
    return as_int(Analyzer().simplify(substitute(bytes, samples_)));
  }

  static void take_off_shelf(Storage& storage) {
    if (storage.spot) storage.shelf->erase(*storage.spot);
    storage.spot.reset();
  }

  const SizeLimits& limits_;
  bool keeps_apart_;
  std::map<std::pair<Place, std::string>, Shelf> shelves_;
  std::vector<Storage> storages_;
  std::vector<Scope> scopes_;
  ScalarMap samples_;
  std::map<std::optional<int64_t>, std::vector<std::pair<Scalar, int64_t>>> labels_;  // By sample.
  int64_t last_label_ = 0;
  size_t functions_seen_ = 0;
};

}  // namespace

StoragePlan plan_storage(const Lifetimes& lifetimes, const SizeLimits& limits, bool keeps_apart) {
  Planner planner(limits, keeps_apart);
  for (const auto [kind, index] : lifetimes.events) {
    if (kind == Kind::Leave) {
      planner.leave();
    } else if (kind == Kind::EnterScope || kind == Kind::EnterFunction) {
      planner.enter(kind == Kind::EnterFunction);
    } else if (const Lifetimes::Tensor& tensor = lifetimes.tensors[index]; tensor.escape.empty()) {
      const Binding& binding = *tensor.binding;
      if (kind == Kind::Allocate) located(binding.origins, [&] { planner.allocate(binding); });
      if (kind == Kind::Release) planner.release(binding.var);
    } else {
      planner.plan.escapes[tensor.binding->var] = tensor.escape;
    }
  }
  return std::move(planner.plan);
}

}  // namespace relax::passes
