// The core without R: reads a detector and rows from one file of doubles, as other-platform.R
// writes it, and writes the rows' scores to another.

#include <cstdio>
#include <fstream>

#include "core/detector.h"
#include "core/models/boost/boost.h"
#include "core/models/kernel_machine.h"
#include "core/models/network_model.h"
#include "core/models/one_class.h"

using namespace tlnp;

namespace {

// Each item is a count and that many values.
class Items {
 public:
  explicit Items(const char* path) : file_(path, std::ios::binary) {
    file_.exceptions(std::ios::failbit);
  }

  std::vector<double> next() {
    double count = 0;
    file_.read(reinterpret_cast<char*>(&count), sizeof count);
    std::vector<double> values(static_cast<size_t>(count));
    file_.read(reinterpret_cast<char*>(values.data()),
               static_cast<std::streamsize>(values.size() * sizeof count));
    return values;
  }

  std::vector<size_t> counts() {
    const std::vector<double> values = next();
    return {values.begin(), values.end()};
  }

 private:
  std::ifstream file_;
};

std::unique_ptr<Model> read_family(size_t family, const std::vector<size_t>& sizes, size_t width) {
  switch (family) {
    case 0:
      return linear_model(width);
    case 1:
      return quadratic_model(width);
    case 2:
      return mlp_model(width, sizes);
    case 3:
      return kernel_model(width, sizes.at(0), 1);
    default:
      return boost_model(width, {sizes.at(0), sizes.at(1), 0, 0, 0});
  }
}

void score_file(const char* from, const char* to) {
  Items items(from);
  const std::vector<size_t> counts = items.counts();
  Detector detector;
  std::vector<std::vector<double>> columns;
  Table table;
  for (size_t j = 0; j < counts.at(0); ++j) {
    const std::vector<double> rule = items.next();
    const Scale scale{rule.at(3), rule.at(4), rule.at(5), rule.at(6), items.next(), items.next()};
    detector.encoder.rules.push_back(
        {static_cast<size_t>(rule[0]), rule[1] != 0, rule[2] != 0, scale});
    columns.push_back(items.next());
    table.columns.push_back(columns.back().data());
    table.rows = columns.back().size();
  }
  for (size_t m = 0; m < counts.at(1); ++m) {
    const std::vector<size_t> kind = items.counts();
    detector.models.push_back({read_family(kind.at(0), items.counts(), detector.encoder.width()),
                               static_cast<Scaling>(kind.at(1))});
  }
  for (size_t m = 0; m < counts.at(2); ++m) {
    const std::vector<double> member = items.next();
    const std::vector<double> parameters = items.next();
    detector.ensemble.members.push_back(
        {static_cast<size_t>(member.at(0)), member.at(1), {parameters.begin(), parameters.end()}});
  }
  detector.ensemble.intercept = items.next().at(0);

  OneClass one_class{{}, items.next(), items.next(), items.next().at(0)};
  for (size_t j = 0; j < columns.size() && !one_class.knots.empty(); ++j) {
    const std::vector<double> range = items.next();
    one_class.ranges.push_back({range.at(0), range.at(1), range.at(2), range.at(3), range.at(4)});
  }

  Context context(2, [](size_t /*done*/, size_t /*total*/) {});
  std::vector<double> scores(table.rows);
  detector.score(table, context, scores.data());
  if (!one_class.knots.empty()) {
    std::vector<double> unusual(table.rows);
    one_class.score(table, context, unusual.data());
    for (size_t row = 0; row < table.rows; ++row) scores[row] = std::max(scores[row], unusual[row]);
  }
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
