// Puts the statements of a script that a module or a pass needs into a text of their own.
#pragma once

#include <vector>

#include "core/script/pasted/excerpt.h"
#include "core/script/pasted/trace.h"

namespace relax::script {

// Whether the reader can take these chunks as they stand.
bool is_aligned(std::string_view text, const std::vector<Chunk>& chunks);

// Both copy to the left margin.
void copy_chunk(Excerpt& out, const Excerpt& code, const Chunk& chunk);
void copy_definition(Excerpt& out, const Excerpt& code, const Definition& definition);

// Those that `wanted` accepts, with what they need in turn, in the order that they would run in.
std::vector<const Definition*> with_their_needs(std::vector<const Definition*> pending,
                                                FunctionRef<bool(const Definition*)> wanted);

}  // namespace relax::script
