#pragma once

#include "core/program/operations.h"

namespace tlnp {

// Steps in order, from the columns of a table to the columns that are wanted.
class Program {
 public:
  // Gives the operation of the step at an index, if only the host can run it.
  using HostOperations =
      std::function<std::optional<Operation>(size_t, const std::vector<size_t>&)>;

  // Throws if the steps do not fit together.
  Program(const Steps& steps, const std::vector<std::string>& inputs,
          const std::vector<std::string>& outputs, const HostOperations& host = nullptr);

  // Writes one array of the table's rows for each output.
  void run(const Table& table, Context& context, const std::vector<double*>& results) const;

 private:
  // Values are numbered: the inputs, and then each step's output.
  struct Instruction {
    Operation operation;
    std::vector<size_t> inputs;
  };

  void run_block(const Table& table, size_t first, size_t rows, Context& context,
                 const std::vector<double*>& results) const;

  size_t inputs_;
  std::vector<Instruction> instructions_;
  std::vector<size_t> outputs_;
  std::vector<size_t> last_readers_;  // The step after which each value is freed.
  bool needs_host_ = false;
};

}  // namespace tlnp
