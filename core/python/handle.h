// How a value holds what other layers bring, such as the IR's nodes.
#pragma once

#include <array>
#include <bit>
#include <new>
#include <optional>

#include "core/support/text.h"

namespace relax::python {

// Specialised for each such type, with `Stored`, the type that it is held as, and with `class_name`
// and `describe` of one of those. One that may stand for an integer also has `whole_number`.
template <typename T>
struct Foreign;

template <typename T>
concept IsForeign = requires { typename Foreign<T>::Stored; };

class Handle {
 public:
  template <typename T>
  static Handle of(const T& foreign) {
    Handle handle(kind_of<T>);
    if constexpr (fits<T>) {
      new (handle.bytes_.data()) T(foreign);
    } else {
      new (handle.bytes_.data()) const T*(make(foreign));
    }
    return handle;
  }

  // Null where it holds another type.
  template <typename T>
  const T* get() const {
    if (kind_ != &kind_of<T>) return nullptr;
    if constexpr (fits<T>) return std::launder(reinterpret_cast<const T*>(bytes_.data()));
    return *std::launder(reinterpret_cast<const T* const*>(bytes_.data()));
  }

  std::string_view class_name() const { return kind_->class_name(*this); }
  std::string describe() const { return kind_->describe(*this); }
  std::optional<int64_t> whole_number() const { return kind_->whole_number(*this); }
  size_t identity() const { return std::bit_cast<uintptr_t>(bytes_); }
  friend bool operator==(const Handle&, const Handle&) = default;

 private:
  struct Kind {
    std::string_view (*class_name)(const Handle&);
    std::string (*describe)(const Handle&);
    std::optional<int64_t> (*whole_number)(const Handle&);
  };

  template <typename T>
  struct Behaviour {
    static std::string_view class_name(const Handle& h) {
      return Foreign<T>::class_name(*h.get<T>());
    }
    static std::string describe(const Handle& h) { return Foreign<T>::describe(*h.get<T>()); }
    static std::optional<int64_t> whole_number(const Handle& h) {
      if constexpr (requires { Foreign<T>::whole_number; })
        return Foreign<T>::whole_number(*h.get<T>());
      return std::nullopt;
    }
  };

  template <typename T>
  static constexpr Kind kind_of{Behaviour<T>::class_name, Behaviour<T>::describe,
                                Behaviour<T>::whole_number};
  // What does not fit is held in the arena.
  template <typename T>
  static constexpr bool fits = sizeof(T) <= sizeof(void*);  // NOLINT(bugprone-sizeof-expression)

  explicit Handle(const Kind& kind) : kind_(&kind) {}

  const Kind* kind_;
  alignas(void*) std::array<std::byte, sizeof(void*)> bytes_{};
};

}  // namespace relax::python
