#pragma once

#include "core/script/read/functions.h"

namespace relax::script {

// Reads a @T.prim_func. kernel_reader.cpp has its heading and plain statements, kernel_blocks.cpp
// its loops and blocks.
class KernelReader {
 public:
  explicit KernelReader(Evaluator& evaluator) : evaluator_(evaluator) {}

  const PrimFunc* read(const python::Statement& def, const Decoration& decoration);

 private:
  using Statement = python::Statement;
  using Node = python::Node;

  // The parts of a block that its statements declare.
  struct OpenBlock {
    Block block;
    std::vector<BlockAxis> axes;
    std::vector<Buffer> allocations;
    std::vector<BufferView> views;
  };

  KernelParam read_parameter(const python::Parameter& parameter);
  Stmt read_body(python::Statements statements);
  void read_statement(const Statement& statement, std::vector<Stmt>& out);
  void read_assignment(const Statement& statement, std::vector<Stmt>& out);
  Stmt read_store(const Statement& statement);
  void read_local(const Statement& statement, std::vector<Stmt>& out);
  bool read_buffer_definition(const Statement& statement, const std::string& callee,
                              std::vector<Stmt>& out);
  Buffer read_match_buffer(Arguments& arguments);
  Stmt read_assert(const Statement& statement);
  Stmt read_with(const Statement& statement);
  // Null unless `call` is T.attr or T.launch_thread, which apply to `body`.
  Stmt read_annotated(const Node* call, const Node* target, python::Statements body);

  Stmt read_loop(const Statement& statement);
  Stmt read_block(const Statement& statement);
  bool read_block_property(const Node* call, const std::string& callee);
  void read_axes(const Statement& statement, const std::string& callee);
  OpenBlock& open_block(std::string_view needed_by);
  Stmt with_root(Stmt body) const;

  Scalar scalar(const Node* node) { return evaluator_.evaluate(node).to_scalar(); }
  Scalar condition(const Node* node);

  Evaluator& evaluator_;
  std::vector<KernelParam> params_;
  Attrs attrs_;
  std::vector<Buffer> root_allocations_;
  OpenBlock* block_ = nullptr;
  std::unordered_map<Scalar, Range> loop_ranges_;
  std::unordered_map<Scalar, Name> thread_tags_;
  unsigned depth_ = 0;
};

}  // namespace relax::script
