#pragma once

#include <string>
#include <vector>

#include "core/support/diagnostic.h"
#include "core/support/function_ref.h"

namespace relax::script {

// A text put together from parts of what the user pasted, which knows where each part came from.
class Excerpt {
 public:
  Excerpt() = default;
  // All of `pasted`, which must outlive this.
  explicit Excerpt(std::string_view pasted);

  std::string_view text() const { return pasted_.empty() ? written_ : pasted_; }
  bool is_all_that_was_pasted() const { return !pasted_.empty(); }
  // Where `range` of this text lies in what was pasted.
  SourceRange place_of(SourceRange range) const;
  SourceRange place_of(size_t begin, size_t end) const;
  // Moves an error from `read` there.
  void placing_errors(FunctionRef<void()> read) const;

  void copy(const Excerpt& from, size_t begin, size_t end);
  // Adds words of our own, which stand for `place`.
  void write(std::string_view words, SourceRange place);

 private:
  struct Piece {
    size_t begin;
    SourceRange place;
  };
  std::vector<Piece>::const_iterator piece_at(size_t offset) const;
  size_t end_of(std::vector<Piece>::const_iterator piece) const;

  std::string_view pasted_;
  std::string written_;
  std::vector<Piece> pieces_;
};

}  // namespace relax::script
