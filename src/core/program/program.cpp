#include "core/program/program.h"

#include <unordered_map>

#include "core/training/network.h"

namespace tlnp {
namespace {

constexpr size_t kBlockRows = kChunkTiles * kTileRows;

}  // namespace

Program::Program(const Steps& steps, const std::vector<std::string>& inputs,
                 const std::vector<std::string>& outputs, const HostOperations& host)
    : inputs_(inputs.size()), last_readers_(inputs.size() + steps.size()) {
  std::unordered_map<std::string, size_t> numbers;
  std::vector<size_t> widths;
  const auto define = [&](const std::string& name, size_t width) {
    require(numbers.emplace(name, widths.size()).second);
    widths.push_back(width);
  };
  const auto read = [&](const std::string& name, size_t reader) {
    const auto found = numbers.find(name);
    require(found != numbers.end());
    last_readers_[found->second] = reader;
    return found->second;
  };
  for (const std::string& name : inputs) define(name, kColumn);
  for (size_t i = 0; i < steps.size(); ++i) {
    std::vector<size_t> arguments;
    std::vector<size_t> argument_widths;
    for (const std::string& name : steps[i].inputs) {
      arguments.push_back(read(name, i));
      argument_widths.push_back(widths[arguments.back()]);
    }
    std::optional<Operation> own = host ? host(i, argument_widths) : std::nullopt;
    Operation operation = own ? std::move(*own) : make_operation(steps[i], argument_widths);
    needs_host_ = needs_host_ || operation.needs_host;
    define(steps[i].output, operation.width);
    instructions_.push_back({std::move(operation), std::move(arguments)});
  }
  for (const std::string& name : outputs) {
    outputs_.push_back(read(name, SIZE_MAX));
    require(widths[outputs_.back()] == kColumn);
  }
}

void Program::run_block(const Table& table, size_t first, size_t rows, Context& context,
                        const std::vector<double*>& results) const {
  std::vector<Value> values(last_readers_.size());
  for (size_t j = 0; j < inputs_; ++j) values[j].column = table.columns[j] + first;
  Block block{{}, rows, context};
  for (size_t i = 0; i < instructions_.size(); ++i) {
    const auto& [operation, arguments] = instructions_[i];
    context.checkpoint();
    Value& result = values[inputs_ + i];
    if (operation.width == kColumn) {
      result.storage.resize(rows);
      result.column = result.storage.data();
    } else {
      result.matrix.emplace(tiles_for(rows), operation.width);
    }
    block.inputs.clear();
    for (const size_t argument : arguments) block.inputs.push_back(&values[argument]);
    operation.run(block, result);
    for (const size_t argument : arguments) {
      if (last_readers_[argument] == i) values[argument] = {};
    }
  }
  for (size_t k = 0; k < outputs_.size(); ++k) {
    std::copy_n(values[outputs_[k]].column, rows, results[k] + first);
  }
}

void Program::run(const Table& table, Context& context, const std::vector<double*>& results) const {
  require(table.columns.size() == inputs_ && results.size() == outputs_.size());
  if (table.rows == 0) return;
  // A model outside the core is slow to call, so it gets all rows at once.
  if (needs_host_ || table.rows <= kBlockRows) {
    return run_block(table, 0, table.rows, context, results);
  }
  context.run((table.rows + kBlockRows - 1) / kBlockRows, [&](size_t block) {
    const size_t first = block * kBlockRows;
    run_block(table, first, std::min(kBlockRows, table.rows - first), context, results);
  });
}

}  // namespace tlnp
