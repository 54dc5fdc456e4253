// The core without R: reads a program and its inputs from one text file, as other-platform.R writes
// it, and writes the program's outputs to another as doubles.

#include <cstdio>
#include <fstream>
#include <iomanip>

#include "core/kernels/kernels.h"
#include "core/program/program.h"

using namespace tlnp;

namespace {

std::string read_text(std::istream& file) {
  std::string text;
  file >> std::quoted(text);
  return text;
}

double read_number(std::istream& file) { return std::strtod(read_text(file).c_str(), nullptr); }

// A count, and that many items.
template <typename Read>
auto read_many(std::istream& file, Read read) {
  std::vector<decltype(read(file))> items(as_count(read_number(file)));
  for (auto& item : items) item = read(file);
  return items;
}

Numbers read_numbers(std::istream& file) { return read_many(file, read_number); }

Step read_step(std::istream& file) {
  Step step{read_text(file), read_many(file, read_text), read_text(file), {}};
  for (const std::string& name : read_many(file, read_text)) {
    auto& array = step.arrays.values[name];
    const std::string type = read_text(file);
    if (type == "character") {
      array = read_many(file, read_text).at(0);
    } else if (type == "list") {
      array = read_many(file, read_numbers);
    } else {
      array = read_numbers(file);
    }
  }
  return step;
}

void score_file(const char* from, const char* to) {
  std::ifstream file(from);
  file.exceptions(std::ios::failbit);
  const Steps steps = read_many(file, read_step);
  const std::vector<std::string> inputs = read_many(file, read_text);
  const std::vector<std::string> outputs = read_many(file, read_text);
  const Series columns = read_many(file, read_numbers);
  Table table{{}, columns.at(0).size()};
  for (const Numbers& column : columns) table.columns.push_back(column.data());

  Numbers scores(outputs.size() * table.rows);
  std::vector<double*> results(outputs.size());
  for (size_t k = 0; k < results.size(); ++k) results[k] = &scores[k * table.rows];
  Context context(2, [](size_t /*done*/, size_t /*total*/) {});
  Program(steps, inputs, outputs).run(table, context, results);
  std::ofstream(to, std::ios::binary)
      .write(reinterpret_cast<const char*>(scores.data()),
             static_cast<std::streamsize>(scores.size() * sizeof(double)));
}

}  // namespace

int main(int count, char** arguments) {
  try {
    std::printf("Kernels: %s\n", kernels().name);
    for (int i = 1; i + 1 < count; i += 2) score_file(arguments[i], arguments[i + 1]);
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
  return 0;
}
